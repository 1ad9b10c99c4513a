"""An exercise with pytest files, as the rest of the grader sees it."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from suavez.grading._errors import ForTheTeacher, SetupError
from suavez.grading._exercise import Exercise, Gathered, Remark, counted_tests
from suavez.grading._feedback.findings import Place, in_words
from suavez.grading._feedback.judgement import BEHAVIOUR_DIGITS, Judgement
from suavez.grading._feedback.notes import Feedback
from suavez.grading._memo import Memo, digest, once
from suavez.grading._messages import Writer
from suavez.grading._running import sandbox
from suavez.grading._running._inside.cells import HEADING, cell_at
from suavez.grading._running.building import Builder
from suavez.grading._running.building.recipes import as_utf_8
from suavez.grading._running.pool import Pool
from suavez.grading._running.sources import SOURCE_BYTES, Source, is_named_as_a_test, source_of
from suavez.grading._suites._session.events import Failure
from suavez.grading._suites.letters import SuiteFeedback
from suavez.grading._suites.public import Public
from suavez.grading._suites.repository import is_named_as_a_solution
from suavez.grading._suites.sessions import Test
from suavez.grading._suites.suite import AuthorsModule, Suite, SuiteRun

_MOST_STATEMENTS_PASSED_OVER = 30
_FIT_OF_THE_RIGHT_NAMES = 0.5
_MOST_IMPORTS_OUT_OF_TIME = 2
_MOST_ACTS_TOLD = 5
_HAIR = 0.001
_MARKED_SOLUTION = re.compile(rb"# *(BEGIN )?SOLUTION\b")
_LACKS_A_PACKAGE = re.compile(r"No module named '(?!otter|google)|optional dependency|is required")


class SuiteExercise(Exercise):
    """`starters` are the teacher's copies of the students' files, as they are to be handed out."""

    graded_by = "pytest files"

    def __init__(
        self,
        suite: Suite,
        *,
        name: str,
        keys: Mapping[str, Any],
        wrong: Sequence[AuthorsModule],
        starters: Mapping[str, bytes],
        fingerprint: str,
    ) -> None:
        slots = suite.places.slots
        aliases = [*keys.get("aliases", ()), *([slots[0].name] if len(slots) == 1 else [])]
        titles = {"en": keys.get("title", name)}
        super().__init__(name, titles=titles, aliases=aliases, fingerprint=fingerprint)
        self.suite = suite
        self.is_proven = suite.reference is not None
        self._keys = keys
        self._wrong = wrong
        self._starters = starters
        self._places = suite.places
        self._settings = suite.runner.settings
        self._writer = Writer(self._settings.lang)
        self._python = suite.runner.languages[".py"]
        self._runs: Memo[SuiteRun] = Memo()
        self._hidden = once(lambda: [test for test in suite.listed() if self._hides(test)])
        self._public = once(lambda: Public(suite, self._hidden()))

    def prepare(self) -> None:
        self._hidden()

    def work_among(self, sources: Mapping[str, bytes]) -> Gathered | None:
        first, *others = self._places.slots
        return self._places.gathered(sources) if others or "/" in first.path else None

    def with_its_siblings(self, file: Path, source: Source) -> Source:
        """They lie as in the teacher's repository, or else in one folder."""
        slots = self._places.slots
        own = next((slot for slot in slots if file.resolve().match(slot.path)), None)
        root = file.resolve().parents[own.path.count("/") if own else 0]
        sources: dict[str, bytes] = {}
        for slot in slots if len(slots) > 1 else ():
            path = root / (slot.path if own else Path(slot.path).name)
            for sibling in filter(Path.is_file, [path, path.with_suffix(".ipynb")]):
                folder = sibling.parent.relative_to(root)
                found = source_of(sibling, self.suite.runner.languages).files
                sources |= {(folder / name).as_posix(): data for name, data in found.items()}
        work = self._places.gathered(sources if own else {**sources, **source.files})
        return work.programs[0].source if work and sources else source

    def shares(self, path: str, content: str | None) -> bool:
        return self._places.shares(path, content)

    def fit(self, source: Source, builder: Builder) -> float:
        """A module with the names that the tests ask for is meant for them."""
        slot, *others = self._places.slots
        if source.language is not self._python or others:
            return 0
        if slot.wanted and not any(map(slot.wanted_in, source.files.values())):
            return 0
        placed = self._places.placed(source) or source
        fit = float(self._students_run(self.suite, placed, lenient=True).share)
        if slot.wanted:
            fit = _FIT_OF_THE_RIGHT_NAMES + (1 - _FIT_OF_THE_RIGHT_NAMES) * fit
        if list(placed.files) != list(source.files):
            fit -= _HAIR  # the module is a program too, and is the one to choose
        return round(fit, 3)

    def judge(self, source: Source, builder: Builder, *, thorough: bool) -> Judgement:
        if source.language is not self._python:
            return self._no_score("suite.not_python")
        placed = self._places.placed(source)
        if not placed:
            names = ", ".join(slot.path for slot in self._places.slots)
            return self._no_score("suite.no_module", names=names)
        is_too_large = any(len(data) > SOURCE_BYTES for data in placed.files.values())
        run = None if is_too_large else self._students_run(self.suite, placed)
        is_one_script = len(self._places.slots) == 1 and not HEADING.search(placed.text)
        if not run or (run.failures and is_one_script):
            with builder.to_grade(placed):  # it raises for a syntax error
                pass
        assert run is not None
        return self._doubt(run, placed) or self._judged(run, placed)

    def verify(self, pool: Pool) -> Iterator[Remark]:
        suite, limits = self.suite, self.suite.limits
        tests = suite.tests()
        hidden = sum(test.is_hidden for test in tests)
        checked = [f"{counted_tests(len(tests))}, worth {float(sum(t.points for t in tests)):g}"]
        if hidden:
            checked.append(f"{hidden} hidden")
        if suite.reference:
            checked.append("the reference passes")
        yield Remark("ok", "; ".join(checked))
        yield Remark("note", f"the student's: {', '.join(one.path for one in self._places.slots)}")
        if given := [name for name in self._places.given if not name.endswith("__init__.py")]:
            yield Remark("note", f"given, unless a student has their own: {', '.join(given)}")
        yield Remark("note", f"a test may take {limits.cpu:g} s and {limits.memory >> 20} MB")
        for test in suite.listed():
            if test.skipped is not None:
                yield Remark("note", f"{test.name} counts for nothing: {test.skipped}")
        if free := suite.run(suite.with_each_slot(lambda slot: b""), is_students=False).passed:
            yield Remark("note", f"an empty module passes {', '.join(test.name for test in free)}")
        else:
            yield Remark("ok", "an empty module passes no test")
        yield from (Remark("note", text) for text in (self._what_is_sealed() if hidden else ()))
        yield from pool.map(self._against_its_label, self._wrong)
        if not suite.reference:
            yield Remark("note", "with a solution, the tests could be shown to pass")

    def handout(self) -> Mapping[str, bytes]:
        public = self._public()
        if not public.suite.tests():
            raise SetupError(f"{self.name} has no test that students may see")
        self._refuse_solutions()
        self.warnings += self._what_is_sealed()
        modules = [min(slot.modules, key=len, default=slot.path) for slot in self._places.slots]
        keys = {**self._keys, "module": modules}
        settings = [f"{key} = {json.dumps(keys[key], ensure_ascii=False)}\n" for key in keys]
        if solutions := [name for name in public.suite.code if _is_a_solution(name)]:
            raise SetupError(f"{self.name}: hide the tests that use {solutions[0]}, a solution")
        return {**public.files, **self._starters, "exercise.toml": "".join(settings).encode()}

    def _refuse_solutions(self) -> None:
        """A starter has something left to write, or fails a test that needs no other starter."""
        slots = self._places.slots
        run = self.suite.run(self.suite.with_each_slot(lambda one: one.starter), is_students=False)
        for slot in slots:
            unfinished = [one for one in slots if one is not slot and not one.is_finished]
            others = {file for one in unfinished if slot.is_finished for file in one.tests}
            own = [test for test, _ in run.failed if test.file in slot.tests or not slot.tests]
            has_answers = _MARKED_SOLUTION.search(slot.starter or b"")
            if slot.starter and (has_answers or all(test.file in others for test in own)):
                raise SetupError(
                    f"{self.name}: {slot.path} passes its tests or holds answers, so it is a "
                    "solution; move it to solution/, and leave a starter in its place. If it is "
                    "given as it is, list the other modules in exercise.toml, as `module`"
                )

    def _what_is_sealed(self) -> list[str]:
        shown = {test.key for test in self._public().suite.tests()}
        sealed = [
            one.name for one in self.suite.tests() if not one.is_hidden and one.key not in shown
        ]
        text = (
            f"these cannot be parted from hidden tests, so they are hidden too: {', '.join(sealed)}"
        )
        return [text] if sealed else []

    def _against_its_label(self, wrong: AuthorsModule) -> Remark:
        failures = self._authors_run(wrong).failures
        if not failures:
            return Remark("FAILED", f"{wrong.path}: it passes every test, but is labelled wrong")
        return Remark("ok", f"{wrong.path}: it fails {counted_tests(len(failures))}")

    def _no_score(self, reason: str, **values: object) -> Judgement:
        return Judgement.unrun(self._writer, "ERROR", self._writer.say(reason, **values))

    def _doubt(self, run: SuiteRun, source: Source) -> Judgement | None:
        """A failure that may not be the student's doing."""
        for failure in run.failures.values():
            for slot in self._places.slots:
                is_absent = failure.kind == "absent" and failure.name == slot.path
                if is_absent and slot.may_be_given:
                    return self._no_score("suite.may_be_given", file=slot.path)
            for _, _, error in failure.stumbles:
                if _LACKS_A_PACKAGE.search(error) and not self.suite.environment.is_limited:
                    raise ForTheTeacher(self._writer.say("suite.no_package", error=error))
        errors = "\n".join(failure.error for failure in run.failures.values())
        if run.failures:
            sandbox.check_blameless(f"{source.text}\n{self.suite.text}", errors=errors)
        return None

    def _judged(self, run: SuiteRun, source: Source) -> Judgement:
        files = {
            name: as_utf_8(data, source.language.remove) for name, data in source.files.items()
        }
        self._check_untampered(run, files)
        mistake = self._mistake(run)

        def words(told: SuiteRun) -> Feedback:
            limits = self.suite.limits
            return SuiteFeedback(self._writer, run, told, files, limits, mistake).feedback()

        letter = None
        if self._hidden() and (run.failures or run.passed_over):
            letter = words(self._told(run, source))
        if not run.failures:
            return Judgement("AC", 100, words(run), letter=letter)
        _, first = min(run.failed, key=lambda pair: pair[0].is_hidden)
        return Judgement(
            verdict=first.verdict,
            score=math.floor(100 * run.share),
            feedback=words(run),
            letter=letter,
            mistake=mistake.name if mistake else None,
            behaviour=digest(self.name, _symptoms(run))[:BEHAVIOUR_DIGITS],
            failed_tests=[test.id for test, _ in run.failed],
        )

    def _check_untampered(self, run: SuiteRun, files: Mapping[str, bytes]) -> None:
        acts = []
        for act in run.tampering[:_MOST_ACTS_TOLD]:
            text = self._writer.say(f"tampering.{act.kind}", what=act.what)
            if act.file:
                text += f" ({in_words(self._writer, Place(act.file, act.line), files)})"
            acts.append(text)
        if acts:
            raise ForTheTeacher(self._writer.say("tampering.seen", acts="; ".join(acts)))

    def _told(self, run: SuiteRun, source: Source) -> SuiteRun:
        """Runs the work again where there is no hidden test, if the letter needs any words."""
        public = self._public()
        tests = public.suite.tests()
        if not run.passed_over and run.failures.keys().isdisjoint(test.key for test in tests):
            tests = []
        imported = {failure.file for failure in run.failures.values() if failure.is_before_tests}
        for slot in self._places.slots:
            is_in = slot.path in source.places
            if is_in and (imported or (run.passed_over and not tests)):
                tests.append(public.importing(slot))
        return self._students_run(public.suite, source, only=tests) if tests else SuiteRun([], {})

    def _hides(self, test: Test) -> bool:
        hide_tests = self._settings.hide_tests
        return test.is_hidden if hide_tests is None else hide_tests

    def _students_run(
        self, suite: Suite, source: Source, *, lenient: bool = False, only: Sequence[Test] = ()
    ) -> SuiteRun:
        """Lenience passes over one failing statement after another, and keeps the best run.

        A notebook always has it, for a statement that ends the whole session.
        """
        run = best = suite.run(source, is_students=True, only=only)
        timeouts = 0
        while len(run.passed_over) < _MOST_STATEMENTS_PASSED_OVER:
            failures = [
                (failure.kind, failure.importing)
                for failure in run.failures.values()
                if failure.importing and failure.importing not in run.passed_over
                if lenient or self._settings.lenient or _is_in_a_cell(source, *failure.importing)
            ]
            if not failures:
                break
            kind, statement = failures[0]
            timeouts += kind == "time"
            if timeouts > _MOST_IMPORTS_OUT_OF_TIME:
                break
            passed_over = [*run.passed_over, statement]
            run = suite.run(source, is_students=True, passed_over=passed_over, only=only)
            if run.share >= best.share:
                best = run
        return best

    def _mistake(self, run: SuiteRun) -> AuthorsModule | None:
        """The known mistake that does the same on every test, if there is just one."""
        if not run.failures:
            return None
        symptoms = _symptoms(run)
        alike = [one for one in self._wrong if _symptoms(self._authors_run(one)) == symptoms]
        return alike[0] if len(alike) == 1 else None

    def _authors_run(self, module: AuthorsModule) -> SuiteRun:
        return self._runs.get(module, lambda: self.suite.run(module.source, is_students=False))


def _is_a_solution(name: str) -> bool:
    return is_named_as_a_solution(name) and not is_named_as_a_test(Path(name).name)


def _is_in_a_cell(source: Source, file: str, line: int) -> bool:
    return bool(cell_at(source.files[file], line).number)


def _symptoms(run: SuiteRun) -> Sequence[object]:
    return [_symptom(run.failures.get(test.key)) for test in run.tests]


def _symptom(failure: Failure | None) -> tuple[str, ...] | None:
    if not failure:
        return None
    if failure.example:  # Hypothesis may find another for a program that is worded otherwise
        return (failure.kind,)
    return failure.kind, failure.name, failure.got, failure.error.partition(":")[0]
