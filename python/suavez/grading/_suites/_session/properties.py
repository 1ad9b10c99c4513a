"""Hypothesis, for the tests that use it."""

import os
from collections.abc import Callable
from traceback import walk_stack
from typing import Any

import hypothesis
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.internal.conjecture import providers

from .student import StudentsFiles

# Nothing that it saves of one student's run may reach another's.
set_hypothesis_home_dir(os.devnull)


def guard_examples(student: StudentsFiles) -> None:
    """The student's code can neither reject a test's example, nor choose the tests' settings."""

    def is_called_by_the_student() -> bool:
        return any(student.file_name(frame.f_code.co_filename) for frame, _ in walk_stack(None))

    def reject(error: Exception, reason: object = None) -> None:
        if student.is_testing and is_called_by_the_student():
            raise RuntimeError("only the tests may reject an example")
        usual_rejection(error, reason)

    def load_profile(name: str) -> None:
        if not is_called_by_the_student():
            usual_loading(name)

    rejection: Any = hypothesis.errors.UnsatisfiedAssumption
    usual_rejection, usual_loading = rejection.__init__, hypothesis.settings.load_profile
    rejection.__init__ = reject
    type.__setattr__(hypothesis.settings, "load_profile", staticmethod(load_profile))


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
