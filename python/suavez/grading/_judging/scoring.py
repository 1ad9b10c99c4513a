"""From a program's trials, or its compiler's errors, to its judgement."""

import re
import signal
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from suavez._printable import printable
from suavez.grading._exercises.secrecy import hidden_among
from suavez.grading._exercises.trials import Trial
from suavez.grading._judging import compiler_says
from suavez.grading._judging.attempt import Attempt
from suavez.grading._judging.feedback import Feedback, Note, case_blocks, error_blocks, mistake_note
from suavez.grading._judging.findings import as_note
from suavez.grading._judging.hints import hints, luck_warning
from suavez.grading._judging.judgement import BEHAVIOUR_DIGITS, Judgement
from suavez.grading._judging.showing import Explained
from suavez.grading._memo import digest
from suavez.grading._messages import Writer
from suavez.grading._running.building import CompileError
from suavez.grading._running.process import Limits, Outcome

_SIGNAL_NAMES = {int(number): number.name for number in signal.Signals}
# Such as /tmp/ccX1yZ9a.o, a name that changes from run to run.
_TEMPORARY_OBJECT = re.compile(rb"\S*\bcc\w{6}\.o: ?")
# A warning or a note, with the indented lines below it.
_WARNING = re.compile(rb"^\S+ (warning|note): .*\n(?: .*\n)*", re.MULTILINE)


class Scorer:
    """With `sanitize`, the cases that a program passes are run under the sanitizers too."""

    def __init__(
        self, writer: Writer, *, pe_credit: float, sanitize: bool, hide_tests: bool | None
    ) -> None:
        self._writer = writer
        self._pe_credit = Fraction(str(pe_credit))  # 0.1 as written, not as a float holds it
        self._sanitize = sanitize
        self._hide_tests = hide_tests

    def uncompiled(self, error: CompileError) -> Judgement:
        writer = self._writer
        verdict = writer.say("verdict.CE")
        if error.outcome.limit:
            verdict += " " + writer.say("feedback.compiler_limit")
        notes = [Note(verdict)]
        said = _without_warnings(error.outcome.stderr + error.outcome.stdout)
        if finding := compiler_says.from_compiler(said, error.files):
            notes.append(as_note(writer, finding, error.files))
        else:
            notes.append(compiler_says.first_compile_error(writer, said, error.files))
        return Judgement("CE", 0, Feedback(notes, error_blocks(writer, said)))

    def accepted(self, attempt: Attempt) -> Judgement:
        notes = [Note(self._writer.say("verdict.AC", count=len(attempt.trials)))]
        notes += self._forgiven(attempt)
        notes += luck_warning(self._writer, attempt, sanitize=self._sanitize)
        return Judgement("AC", 100, Feedback(notes))

    def failed(self, attempt: Attempt, explained: Explained) -> Judgement:
        earned = attempt.count("AC") + self._pe_credit * attempt.count("PE")
        behaviour = digest(attempt.exercise.name, *(trial.behaviour for trial in attempt.trials))
        return Judgement(
            verdict=explained.shown.verdict,
            score=100 * earned // len(attempt.exercise.cases()),
            feedback=self._feedback(attempt, explained),
            mistake=explained.mistake.name if explained.mistake else None,
            behaviour=behaviour[:BEHAVIOUR_DIGITS],
            texts=self._texts(explained.shown),
        )

    def hiding(
        self, judgement: Judgement, attempt: Attempt, public: Explained | None, hint: str
    ) -> Judgement:
        """Gives it a letter with that failure, or else with only how many hidden tests fail."""
        if public:
            letter = self._feedback(attempt, public)
            return replace(judgement, letter=letter, texts=self._texts(public.shown))
        verdict = self._writer.say(f"outcome.{judgement.verdict}")
        failures = sum(trial.verdict != "AC" for trial in attempt.trials)
        notes = [
            Note(" ".join([f"{verdict}.", *self._tally(attempt)])),
            Note(self._writer.say("suite.hidden", count=failures)),
            *(Note(printable(line)) for line in hint.splitlines()),
        ]
        if attempt.unset and not attempt.forgiven_unset:
            notes.append(as_note(self._writer, attempt.unset, attempt.program.files))
        notes += self._forgiven(attempt)
        return replace(judgement, letter=Feedback(notes), texts=None)

    def _feedback(self, attempt: Attempt, explained: Explained) -> Feedback:
        writer = self._writer
        shown, mistake = explained.shown, explained.mistake
        headline = " ".join([self._verdict(shown, attempt.limits), *self._tally(attempt)])
        notes = [Note(headline, topic=writer.topic(f"verdict.{shown.verdict}"))]
        if mistake:  # it may be made of two
            notes += [mistake_note(writer, mistake.name, words) for words in mistake.explanations]
        for words in shown.checker_message, explained.authors_hint:
            notes += [Note(printable(line)) for line in words.splitlines()]
        notes += hints(writer, attempt, shown, is_named=mistake is not None)
        notes += self._forgiven(attempt)
        if self._sanitize and not any(note.line for note in notes):
            notes += luck_warning(writer, attempt, sanitize=True)

        blocks = case_blocks(writer, shown)
        if shown.outcome.crashed:
            blocks += error_blocks(writer, shown.outcome.stderr)
        return Feedback(notes, blocks)

    def _texts(self, shown: Trial) -> tuple[bytes, bytes, bytes]:
        printed = shown.outcome.stdout
        if shown.is_cut:
            printed += b"\n" + self._writer.say("feedback.goes_on").encode()
        return shown.case.input, shown.answer, printed

    def _verdict(self, failure: Trial, limits: Limits) -> str:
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

    def _tally(self, attempt: Attempt) -> Iterator[str]:
        say = self._writer.say
        cases = len(attempt.exercise.cases())
        misspaced = attempt.count("PE")
        passed = attempt.count("AC")
        if self._pe_credit:
            passed += misspaced
        if cases > 1:
            yield say("feedback.passed", count=passed, cases=cases)
        if misspaced and self._pe_credit:
            yield say("feedback.spacing", count=misspaced, credit=float(100 * self._pe_credit))
        elif misspaced:
            yield say("feedback.spacing_fails", count=misspaced)
        if attempt.hurried:
            yield say("feedback.hurried", count=attempt.hurried)

    def _forgiven(self, attempt: Attempt) -> Iterator[Note]:
        if attempt.program.is_for_windows:
            yield Note(self._writer.say("forgiven.windows"))
        has_hidden = hidden_among(attempt.exercise.cases(), self._hide_tests)
        if attempt.forgiven_prompt and has_hidden:  # it may repeat a hidden input
            yield Note(self._writer.say("forgiven.some_prompt"))
        elif attempt.forgiven_prompt:
            yield Note(self._writer.say("forgiven.prompt", prompt=attempt.forgiven_prompt))
        if attempt.forgiven_wording:
            yield Note(self._writer.say("forgiven.wording"))
        if attempt.forgiven_exit:
            yield Note(self._writer.say("forgiven.exit"))
        if attempt.forgiven_unset:
            yield Note(self._writer.say("forgiven.unset"))
            if attempt.unset:
                yield as_note(self._writer, attempt.unset, attempt.program.files)


def _without_warnings(said: bytes) -> bytes:
    """A compiler's errors are what stopped it, and its warnings would crowd them out."""
    said = _TEMPORARY_OBJECT.sub(b"", said)
    return _WARNING.sub(b"", said) or said
