"""From a program's trials to its judgement, with a letter that gives no hidden test away."""

import signal
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from suavez._printable import printable
from suavez.grading._feedback.findings import as_note
from suavez.grading._feedback.judgement import Judgement, behaviour_of
from suavez.grading._feedback.notes import (
    Block,
    Feedback,
    Note,
    error_blocks,
    excerpt,
    is_cut_short,
    mistake_note,
)
from suavez.grading._messages import Writer
from suavez.grading._programs.comparison import lines, squeezed
from suavez.grading._programs.examining import Examiner
from suavez.grading._programs.hints import hints, luck_warning
from suavez.grading._programs.hints.mistakes import FailureSearch
from suavez.grading._programs.spec import Case, Mistake
from suavez.grading._programs.trials import Trial
from suavez.grading._running.process import Outcome
from suavez.grading._settings import Settings

_SIGNAL_NAMES = {int(number): number.name for number in signal.Signals}


class _Explained(NamedTuple):
    shown: Trial
    mistake: Mistake | None
    authors_hint: str


class Scorer:
    """Serves one program, which has been run on every case.

    With `sanitize`, the cases that it passes are run under the sanitizers too.
    """

    def __init__(self, examiner: Examiner, settings: Settings, *, sanitize: bool) -> None:
        self._examiner = examiner
        self._writer = Writer(settings.lang)
        self._pe_credit = Fraction(str(settings.pe_credit))  # 0.1 as written, not as a float has it
        self._hide_tests = settings.hide_tests
        self._hidden = _hidden_among(examiner.spec.cases(), settings.hide_tests)
        self._sanitize = sanitize

    def judgement(self, search: FailureSearch) -> Judgement:
        examiner = self._examiner
        first = _first_failure(examiner.trials)
        if not first:
            return self._accepted()
        shown, mistake = search.explain(examiner, first)
        explained = _Explained(shown, mistake, first.case.hint)
        earned = examiner.count("AC") + self._pe_credit * examiner.count("PE")
        feedback = self._feedback(explained)
        judgement = Judgement(
            verdict=shown.verdict,
            score=100 * earned // len(examiner.trials),
            feedback=feedback,
            mistake=mistake.name if mistake else None,
            behaviour=self._behaviour(feedback),
            texts=self._texts(shown),
        )
        if not self._hidden:
            return judgement

        # An author writes a secret case's hint for whoever fails it, and only the option hides it.
        hint = "" if self._hide_tests and first.case in self._hidden else first.case.hint
        public = self._without_hidden_tests(explained._replace(authors_hint=hint))
        if public == explained:
            return judgement
        if not public:
            return replace(judgement, letter=self._count_only(shown, hint), texts=None)
        return replace(judgement, letter=self._feedback(public), texts=self._texts(public.shown))

    def _behaviour(self, feedback: Feedback) -> str | None:
        """Crashes that print nothing are alike only if their cause is known, and is the same."""
        examiner = self._examiner
        failures = [trial for trial in examiner.trials if not trial.passed]
        causes: set[str] = set()
        if failures and all(one.verdict == "RTE" and not one.outcome.stdout for one in failures):
            causes = {self._writer.name_of_topic(note.topic) for note in feedback.notes}
            causes -= {"", "cause.stopped"}
            if not causes:
                return None
        symptoms = [trial.behaviour for trial in examiner.trials]
        return behaviour_of(examiner.spec.name, symptoms, sorted(causes))

    def _accepted(self) -> Judgement:
        notes = [Note(self._writer.say("verdict.AC", count=len(self._examiner.trials)))]
        notes += self._forgiven()
        notes += luck_warning(self._writer, self._examiner, sanitize=self._sanitize)
        return Judgement("AC", 100, Feedback(notes))

    def _without_hidden_tests(self, explained: _Explained) -> _Explained | None:
        """A failure that gives no hidden case away, if there is one."""
        trials = self._examiner.trials
        open_cases = {trial.case for trial in trials}.difference(self._hidden)
        # Shrinking may give back a test with only its spacing changed.
        open_to_all = {squeezed(case.input) for case in open_cases}
        hidden = {squeezed(case.input) for case in self._hidden} - open_to_all
        shown = explained.shown.case
        # An input that is still long once it is shrunk may be most of a hidden test.
        is_safe = squeezed(shown.input) in open_to_all or not is_cut_short(shown.input)
        if is_safe and squeezed(shown.input) not in hidden:
            return explained
        others = [trial for trial in trials if squeezed(trial.case.input) not in hidden]
        first = _first_failure(others)
        return _Explained(first, explained.mistake, first.case.hint) if first else None

    def _count_only(self, failure: Trial, hint: str) -> Feedback:
        """The letter of a program that fails only hidden tests."""
        examiner, writer = self._examiner, self._writer
        verdict = writer.say(f"outcome.{failure.verdict}")
        failures = len(examiner.trials) - examiner.count("AC")
        notes = [
            Note(" ".join([f"{verdict}.", *self._tally()])),
            Note(writer.say("suite.hidden", count=failures)),
            *(Note(printable(line)) for line in hint.splitlines()),
        ]
        if examiner.unset and not examiner.forgiven_unset:
            notes.append(as_note(writer, examiner.unset, examiner.program.files))
        return Feedback([*notes, *self._forgiven()])

    def _feedback(self, explained: _Explained) -> Feedback:
        writer = self._writer
        shown, mistake = explained.shown, explained.mistake
        headline = " ".join([self._verdict(shown), *self._tally()])
        notes = [Note(headline, topic=writer.topic(f"verdict.{shown.verdict}"))]
        if mistake:
            names = mistake.name.split("+") if mistake.is_model else [mistake.name]
            for name, words in zip(names, mistake.explanations, strict=False):
                notes.append(mistake_note(writer, name, words))
        for words in shown.checker_message, explained.authors_hint:
            notes += [Note(printable(line)) for line in words.splitlines()]
        notes += hints(writer, self._examiner, shown, is_named=mistake is not None)
        notes += self._forgiven()
        if self._sanitize and not any(note.line for note in notes):
            notes += luck_warning(writer, self._examiner, sanitize=True)

        blocks = _case_blocks(writer, shown)
        if shown.outcome.crashed:
            blocks += error_blocks(writer, shown.outcome.stderr)
        return Feedback(notes, blocks)

    def _texts(self, shown: Trial) -> tuple[bytes, bytes, bytes]:
        printed = shown.outcome.stdout
        if shown.is_cut:
            printed += b"\n" + self._writer.say("feedback.goes_on").encode()
        return shown.case.input, shown.answer, printed

    def _verdict(self, failure: Trial) -> str:
        limits = self._examiner.limits
        return self._writer.say(
            f"verdict.{failure.verdict}",
            seconds=float(limits.cpu),
            megabytes=limits.memory >> 20,
            output=round(limits.output / (1 << 20), 2),
            ending=self._ending(failure.outcome),
        )

    def _ending(self, outcome: Outcome) -> str:
        if outcome.limit == "processes":
            return self._writer.say("feedback.processes")
        if outcome.signal:
            name = _SIGNAL_NAMES.get(outcome.signal, outcome.signal)
            return self._writer.say("feedback.signal", signal=name)
        return self._writer.say("feedback.status", status=outcome.status)

    def _tally(self) -> Iterator[str]:
        examiner, say = self._examiner, self._writer.say
        cases = len(examiner.trials)
        misspaced = examiner.count("PE")
        passed = examiner.count("AC")
        if self._pe_credit:
            passed += misspaced
        if cases > 1:
            yield say("feedback.passed", count=passed, cases=cases)
        if misspaced and self._pe_credit:
            yield say("feedback.spacing", count=misspaced, credit=float(100 * self._pe_credit))
        elif misspaced:
            yield say("feedback.spacing_fails", count=misspaced)
        if examiner.hurried:
            yield say("feedback.hurried", count=examiner.hurried)

    def _forgiven(self) -> Iterator[Note]:
        examiner, say = self._examiner, self._writer.say
        if examiner.program.is_for_windows:
            yield Note(say("forgiven.windows"))
        if examiner.forgiven_prompt and self._hidden:  # it may repeat a hidden input
            yield Note(say("forgiven.some_prompt"))
        elif examiner.forgiven_prompt:
            yield Note(say("forgiven.prompt", prompt=examiner.forgiven_prompt))
        if examiner.forgiven_wording:
            yield Note(say("forgiven.wording"))
        if examiner.forgiven_exit:
            yield Note(say("forgiven.exit"))
        if examiner.forgiven_unset:
            yield Note(say("forgiven.unset"))
            if examiner.unset:
                yield as_note(self._writer, examiner.unset, examiner.program.files)


def _first_failure(trials: Sequence[Trial]) -> Trial | None:
    """Any other failure comes before a presentation error."""
    failures = [trial for trial in trials if trial.verdict != "AC"]
    return min(failures, key=lambda trial: trial.verdict == "PE", default=None)


def _hidden_among(cases: Iterable[Case], hide_tests: bool | None) -> list[Case]:
    """With no setting, the author says which cases are secret. The option hides more, or none."""
    if hide_tests is None:
        return [case for case in cases if case.is_secret]
    if not hide_tests:
        return []
    return [case for case in cases if case.is_secret or not (case.is_public or case.is_generated)]


def _case_blocks(writer: Writer, trial: Trial) -> list[Block]:
    """The input and both outputs; long outputs are shown where they first differ."""
    expected = lines(trial.answer)
    printed = lines(trial.outcome.stdout)
    focus = _first_difference(expected, printed)
    if trial.is_cut:
        # Its last line may be half of one, and how many follow is not known.
        whole = printed[:-1] if len(printed) > 1 else printed
        got = excerpt(writer, whole, min(focus, len(whole)), ending=writer.say("feedback.goes_on"))
    else:
        got = excerpt(writer, printed, focus)
    return [
        Block(writer.say("feedback.input"), excerpt(writer, trial.case.input.splitlines())),
        Block(writer.say("feedback.expected"), excerpt(writer, expected, focus)),
        Block(writer.say("feedback.got"), got),
    ]


def _first_difference(expected: Sequence[bytes], printed: Sequence[bytes]) -> int:
    common = min(len(expected), len(printed))
    return next((i for i in range(common) if expected[i] != printed[i]), common)
