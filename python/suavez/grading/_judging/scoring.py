"""From a program's trials, or its compiler's errors, to its judgement."""

import re
import signal
from collections.abc import Iterator
from fractions import Fraction

from suavez._printable import printable
from suavez.grading._exercises.exercise import Mistake
from suavez.grading._exercises.trials import Trial
from suavez.grading._judging import compiler_says
from suavez.grading._judging.attempt import Attempt
from suavez.grading._judging.feedback import Feedback, Note, case_blocks, error_blocks, unexplained
from suavez.grading._judging.findings import as_note
from suavez.grading._judging.hints import hints, luck_warning
from suavez.grading._judging.judgement import Judgement
from suavez.grading._memo import digest
from suavez.grading._messages import Writer
from suavez.grading._running.building import CompileError
from suavez.grading._running.process import Limits, Outcome

_SIGNAL_NAMES = {int(number): number.name for number in signal.Signals}
_BEHAVIOUR_DIGITS = 8
# Such as /tmp/ccX1yZ9a.o, a name that changes from run to run.
_TEMPORARY_OBJECT = re.compile(rb"\S*/cc\w{6}\.o: ")
# A warning or a note, with the indented lines below it.
_WARNING = re.compile(rb"^\S+ (warning|note): .*\n(?: .*\n)*", re.MULTILINE)


class Scorer:
    """With `sanitize`, the cases that a program passes are run under the sanitizers too."""

    def __init__(self, writer: Writer, *, pe_credit: float, sanitize: bool) -> None:
        self._writer = writer
        self._pe_credit = Fraction(str(pe_credit))  # 0.1 as written, not as a float holds it
        self._sanitize = sanitize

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

    def failed(
        self, attempt: Attempt, *, first: Trial, shown: Trial, mistake: Mistake | None
    ) -> Judgement:
        """`first` is the failure that gives the verdict, and `shown` is what it was shrunk to."""
        writer = self._writer
        headline = " ".join([self._verdict(shown, attempt.limits), *self._tally(attempt)])
        notes = [Note(headline, topic=writer.topic(f"verdict.{shown.verdict}"))]
        if mistake:
            notes += self._explained(mistake)
        for words in shown.checker_message, first.case.hint:
            notes += [Note(printable(line)) for line in words.splitlines()]
        notes += hints(writer, attempt, shown, is_named=mistake is not None)
        notes += self._forgiven(attempt)
        if self._sanitize and not any(note.code for note in notes):
            notes += luck_warning(writer, attempt, sanitize=True)

        blocks = case_blocks(writer, shown)
        if shown.outcome.crashed:
            blocks += error_blocks(writer, shown.outcome.stderr)
        printed = shown.outcome.stdout
        if shown.is_cut:
            printed += b"\n" + writer.say("feedback.goes_on").encode()

        earned = attempt.count("AC") + self._pe_credit * attempt.count("PE")
        behaviour = digest(attempt.exercise.name, *(trial.behaviour for trial in attempt.trials))
        return Judgement(
            verdict=shown.verdict,
            score=100 * earned // len(attempt.exercise.cases()),
            feedback=Feedback(notes, blocks),
            mistake=mistake.name if mistake else None,
            behaviour=behaviour[:_BEHAVIOUR_DIGITS],
            texts=(shown.case.input, shown.answer, printed),
        )

    def _explained(self, mistake: Mistake) -> Iterator[Note]:
        """A note for each of the mistakes that it is made of. Its first sentence is its topic."""
        for explanation in mistake.explanations:
            text = printable(self._writer.text(explanation))
            first_sentence = text.partition(". ")[0].removesuffix(".")
            yield Note(text, topic=first_sentence or unexplained(self._writer, mistake.name))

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
        if unrun := cases - len(attempt.trials):
            yield say("feedback.unrun", count=unrun)

    def _forgiven(self, attempt: Attempt) -> Iterator[Note]:
        if attempt.program.is_for_windows:
            yield Note(self._writer.say("forgiven.windows"))
        if attempt.forgiven_prompt:
            yield Note(self._writer.say("forgiven.prompt", prompt=attempt.forgiven_prompt))
        if attempt.forgiven_exit:
            yield Note(self._writer.say("forgiven.exit"))


def _without_warnings(said: bytes) -> bytes:
    """A compiler's errors are what stopped it, and its warnings would crowd them out."""
    said = _TEMPORARY_OBJECT.sub(b"", said)
    return _WARNING.sub(b"", said) or said
