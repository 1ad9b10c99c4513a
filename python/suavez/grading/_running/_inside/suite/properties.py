"""Hypothesis, for the tests that use it."""

import os

import hypothesis
from hypothesis.configuration import set_hypothesis_home_dir

# Nothing that it saves of one student's run may reach another's.
set_hypothesis_home_dir(os.devnull)


def make_steady(seed: int) -> None:
    """Its examples depend only on the seed, and its verdict never on how busy the machine is."""
    hypothesis.core.global_force_seed = seed  # type: ignore[assignment]
    hypothesis.settings.register_profile(
        "suavez",
        database=None,
        deadline=None,
        phases=[phase for phase in hypothesis.Phase if phase is not hypothesis.Phase.explain],
        print_blob=False,
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    hypothesis.settings.load_profile("suavez")
