"""An exercise with pytest files, as the rest of the grader sees it."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from suavez.grading._errors import ForTheTeacher
from suavez.grading._exercise import Exercise, Gathered, Remark, counted_tests
from suavez.grading._feedback.findings import Place, in_words
from suavez.grading._feedback.judgement import Judgement, behaviour_of
from suavez.grading._feedback.notes import Feedback
from suavez.grading._memo import Memo, once
from suavez.grading._messages import Writer
from suavez.grading._running import sandbox
from suavez.grading._running._inside.cells import HEADING
from suavez.grading._running.building import Builder
from suavez.grading._running.building.recipes import as_utf_8
from suavez.grading._running.pool import Pool
from suavez.grading._running.sources import SOURCE_BYTES, Source, source_of
from suavez.grading._suites._session.events import Failure
from suavez.grading._suites.clues import may_keep_state
from suavez.grading._suites.handout import handout_of
from suavez.grading._suites.lenience import best_run
from suavez.grading._suites.letters import SuiteFeedback
from suavez.grading._suites.public import Public
from suavez.grading._suites.sessions import Test
from suavez.grading._suites.suite import AuthorsModule, Suite, SuiteRun

_FIT_OF_THE_RIGHT_NAMES = 0.5
_MOST_ACTS_TOLD = 5
_MOST_TESTS_RUN_ALONE = 2
_HAIR = 0.001
_LACKS_A_PACKAGE = re.compile(r"^(ModuleNotFound|Import)Error: (?!cannot import name)")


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
        solved = suite.reference.source.files.values() if suite.reference else ()
        self.starters = {
            slot.path: slot.starter for slot in slots if slot.starter and slot.starter not in solved
        }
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
        if not self.is_hidden_by_test:  # it is called for every work
            self.is_hidden_by_test = {test.id: self._hides(test) for test in self.suite.tests()}

    def work_among(self, sources: Mapping[str, bytes]) -> Gathered | None:
        first, *others = self._places.slots
        return self._places.gathered(sources) if others or "/" in first.path else None

    def with_its_siblings(self, file: Path, source: Source) -> Source:
        """They lie as in the teacher's repository, or else in one folder."""
        slots = self._places.slots
        if len(slots) == 1:
            return source
        own = next((slot for slot in slots if file.resolve().match(slot.path)), None)
        root = file.resolve().parents[own.path.count("/") if own else 0]
        sources: dict[str, bytes] = {}
        for slot in slots:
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
        fit = float(best_run(self.suite, placed, lenient=True).share)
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
        if any(len(data) > SOURCE_BYTES for data in placed.files.values()):
            _check_it_compiles(placed, builder)
        run = best_run(self.suite, placed, lenient=self._settings.lenient)
        if not run.passed and len(self._places.slots) == 1 and not HEADING.search(placed.text):
            _check_it_compiles(placed, builder)
        return self._doubt(run, placed) or self._judged(run, placed)

    def verify(self, pool: Pool) -> Iterator[Remark]:
        suite, limits = self.suite, self.suite.limits
        tests = suite.tests()
        hidden = sum(test.is_hidden for test in tests)
        points = float(sum(test.points for test in tests))
        checked = [f"{counted_tests(len(tests))}, worth {points:g}"]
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
        if hidden:
            yield from (Remark("note", text) for text in self._public().remarks())
        yield from pool.map(self._against_its_label, self._wrong)
        if not suite.reference:
            yield Remark("note", "with a solution, the tests could be shown to pass")

    def handout(self) -> Mapping[str, bytes]:
        self.warnings += self._public().remarks()
        return handout_of(self.suite, self._public(), self._starters, self._keys)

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
        if run.failures:
            errors = "\n".join(failure.error for failure in run.failures.values())
            sandbox.check_blameless(f"{source.text}\n{self.suite.text}", errors=errors)
        return None

    def _judged(self, run: SuiteRun, source: Source) -> Judgement:
        files = {
            name: as_utf_8(data, source.language.remove) for name, data in source.files.items()
        }
        self._check_untampered(run, files)
        mistake = self._mistake(run)
        alone = self._passing_alone(run, source)

        def words(told: SuiteRun) -> Feedback:
            limits = self.suite.limits
            return SuiteFeedback(self._writer, run, told, files, limits, mistake, alone).feedback()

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
            behaviour=behaviour_of(self.name, _symptoms(run), _causes_of_crashes(run)),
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
        is_cut_short = any(failure.is_before_tests for failure in run.failures.values())
        if is_cut_short or (run.passed_over and not tests):
            handed_in = [slot for slot in self._places.slots if slot.path in source.places]
            tests += map(public.importing, handed_in)
        if not tests:
            return SuiteRun([], {})
        return best_run(public.suite, source, lenient=self._settings.lenient, only=tests)

    def _passing_alone(self, run: SuiteRun, source: Source) -> list[Test]:
        """Those of the first failing tests that fail only after the ones before them."""
        if not run.failures:
            return []
        suite = self._public().suite if self._hidden() else self.suite
        shown = {test.key: test for test in suite.tests()}
        suspects: dict[str, Test] = {}
        for test, failure in run.failed:
            has_run = failure.kind in ("wrong", "error") and not failure.is_before_tests
            if has_run and test.key in shown and test is not run.tests[0]:
                suspects.setdefault(test.function, shown[test.key])
        teachers = [suite.files[name] for name in suite.code]
        if not suspects or not may_keep_state([*source.files.values(), *teachers]):
            return []
        return [
            test
            for test in list(suspects.values())[:_MOST_TESTS_RUN_ALONE]
            if suite.run(source, is_students=True, passed_over=run.passed_over, only=[test]).passed
        ]

    def _hides(self, test: Test) -> bool:
        hide_tests = self._settings.hide_tests
        return test.is_hidden if hide_tests is None else hide_tests

    def _mistake(self, run: SuiteRun) -> AuthorsModule | None:
        """The known mistake that does the same on every test, if there is just one."""
        if not run.failures:
            return None
        symptoms = _symptoms(run)
        alike = [one for one in self._wrong if _symptoms(self._authors_run(one)) == symptoms]
        return alike[0] if len(alike) == 1 else None

    def _authors_run(self, module: AuthorsModule) -> SuiteRun:
        return self._runs.get(module, lambda: self.suite.run(module.source, is_students=False))


def _check_it_compiles(source: Source, builder: Builder) -> None:
    with builder.to_grade(source):  # it raises CompileError
        pass


def _symptoms(run: SuiteRun) -> Sequence[object]:
    return [_symptom(run.failures.get(test.key)) for test in run.tests]


def _causes_of_crashes(run: SuiteRun) -> list[str]:
    """Where no test got a value back, only the errors' own words tell programs apart."""
    if any(failure.got for failure in run.failures.values()):
        return []
    return [failure.error for _, failure in run.failed if not failure.example]


def _symptom(failure: Failure | None) -> tuple[str, ...] | None:
    if not failure:
        return None
    if failure.example:  # Hypothesis may find another for a program that is worded otherwise
        return (failure.kind,)
    return failure.kind, failure.name, failure.got, failure.error.partition(":")[0]
