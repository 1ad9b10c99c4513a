"""What students may have of an exercise with pytest files."""

import json
import re
from collections.abc import Mapping
from posixpath import basename
from typing import Any

from suavez.grading._errors import SetupError
from suavez.grading._running.sources import is_named_as_a_test
from suavez.grading._suites.public import Public
from suavez.grading._suites.repository import is_named_as_a_solution
from suavez.grading._suites.suite import Suite

_MARKED_SOLUTION = re.compile(rb"# *(BEGIN )?SOLUTION\b")


def handout_of(
    suite: Suite, public: Public, starters: Mapping[str, bytes], keys: Mapping[str, Any]
) -> dict[str, bytes]:
    if not public.suite.tests():
        raise SetupError(f"{suite.name} has no test that students may see")
    for name in public.suite.code:
        if is_named_as_a_solution(name) and not is_named_as_a_test(basename(name)):
            raise SetupError(f"{suite.name}: hide the tests that use {name}, a solution")
    _refuse_solved_starters(suite)
    # Once a student has filled the starters in, nothing else would tell whose they are.
    modules = [min(slot.modules, key=len, default=slot.path) for slot in suite.places.slots]
    settings = ""
    for key, value in {**keys, "module": modules}.items():
        settings += f"{key} = {json.dumps(value, ensure_ascii=False)}\n"
    return {**public.files, **starters, "exercise.toml": settings.encode()}


def _refuse_solved_starters(suite: Suite) -> None:
    """One that looks finished must fail a test that needs no unfinished one."""
    slots = suite.places.slots
    run = suite.run(suite.with_each_slot(lambda slot: slot.starter), is_students=False)
    failing = {test.file for test, _ in run.failed}
    of_unfinished = {file for slot in slots if not slot.is_finished for file in slot.tests}
    for slot in slots:
        own = failing.intersection(slot.tests or failing)
        if slot.is_finished:
            own -= of_unfinished
        if slot.starter and (not own or _MARKED_SOLUTION.search(slot.starter)):
            raise SetupError(
                f"{suite.name}: {slot.path} passes its tests or holds answers, so it is a "
                "solution; move it to solution/, and leave a starter in its place. If it is "
                "given as it is, list the other modules in exercise.toml, as `module`"
            )
