"""Hypothesis, for the tests that use it."""

import os
from collections.abc import Callable

import hypothesis
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.internal.conjecture import providers

# Nothing that it saves of one student's run may reach another's.
set_hypothesis_home_dir(os.devnull)


def make_repeatable(seed: int, is_teachers: Callable[[str], bool]) -> None:
    """Its examples rest only on the seed and the teacher's files, and its verdict on no clock."""
    # It draws on the constants of every module that it takes for the project's own.
    if is_local := vars(providers).get("is_local_module_file"):
        vars(providers)["is_local_module_file"] = lambda file: is_teachers(file) and is_local(file)
    hypothesis.core.global_force_seed = seed  # type: ignore[assignment]
    hypothesis.settings.register_profile(
        "suavez",
        database=None,
        phases=[phase for phase in hypothesis.Phase if phase is not hypothesis.Phase.explain],
        print_blob=False,
        report_multiple_bugs=False,
    )
    hypothesis.settings.load_profile("suavez")
    # Both go by the clock, so they are off even where a test has settings of its own.
    _overrule("deadline", None)
    _overrule("suppress_health_check", tuple(hypothesis.HealthCheck))


def _overrule(setting: str, value: object) -> None:
    fixed = property(lambda settings: value, lambda settings, given: None)
    type.__setattr__(hypothesis.settings, setting, fixed)
