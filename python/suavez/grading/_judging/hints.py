"""Why a program failed, as far as there is evidence: from tools, experiments and its output."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from suavez._core import decode_lossy
from suavez.grading._errors import ExerciseFault
from suavez.grading._exercises.comparison import lines
from suavez.grading._exercises.exercise import Evidence
from suavez.grading._exercises.trials import Trial
from suavez.grading._judging import autopsy
from suavez.grading._judging.attempt import Attempt
from suavez.grading._judging.feedback import Note
from suavez.grading._messages import Writer
from suavez.grading._running.sources import bare_code

_MOST_FINDINGS = 3
_SEEN = b"suavez: seen"


def hints(writer: Writer, attempt: Attempt, failure: Trial, *, is_named: bool) -> list[Note]:
    """A named mistake explains the output, so beside one only what points at a line is told."""
    program = attempt.program
    source = "\n".join(map(decode_lossy, program.files.values()))
    notes = [] if is_named else [*map(Note, _from_output(writer, attempt, failure, source))]
    proven = None if is_named else _by_experiment(attempt, failure)
    findings = [proven] if proven else []
    if failure.outcome.status:
        findings += filter(None, [autopsy.from_error(failure.outcome.stderr, program.files)])
    if failure.verdict != "PE" and not proven:
        findings += autopsy.from_warnings(program)
        inputs = [failure.case.input] * (failure.verdict != "TLE" or len(failure.case.input) < 4096)
        if inputs and (found := autopsy.from_sanitizers(program, inputs, attempt.limits)):
            # A warning on that line is the cause of what they found there.
            findings.insert(
                len(findings) if found.place in [f.place for f in findings] else 0, found
            )
    by_line = {finding.place: finding for finding in reversed(findings)}
    chosen = [finding for finding in findings if by_line[finding.place] is finding]
    notes += [autopsy.note(writer, finding, program.files) for finding in chosen[:_MOST_FINDINGS]]
    if not proven and not is_named:
        passed = [trial.case for trial in attempt.trials if trial.passed]
        failed = [trial.case for trial in attempt.trials if not trial.passed]
        hint = failed and attempt.exercise.hint(Evidence(failure.case, failed, passed, source))
        notes += [Note(writer.text(hint))] if hint else []
    return notes


def _from_output(writer: Writer, attempt: Attempt, failure: Trial, source: str) -> Iterator[str]:
    if size := attempt.program.unloadable_bytes:
        yield writer.say("hint.static_arrays", gigabytes=size >> 30)
    answer, output = failure.ruling.answer, failure.outcome.stdout
    if failure.outcome.succeeded and answer != output and lines(answer) == lines(output):
        yield writer.say("hint.unseen")
    if failure.verdict in ("WA", "RTE") and not failure.is_cut:
        pardoned, prompt = attempt.pardoned(failure.case, failure.outcome)
        if pardoned and pardoned.passed and prompt:
            yield writer.say("hint.prompt", prompt=prompt)
        if pardoned and pardoned.passed and failure.outcome.status:
            is_void = re.search(r"(?m)^void main", source) and failure.outcome.status < 128
            key = "also_exit" if prompt else "void_main" if is_void else "right_then_exit"
            yield writer.say(f"hint.{key}")
    size = len(failure.case.rows or [])
    if failure.verdict == "TLE" and size > 1000 and any(t.passed for t in attempt.trials):
        yield writer.say("hint.too_slow", size=size)


def _by_experiment(attempt: Attempt, failure: Trial) -> autopsy.Finding | None:
    """Each probe changes one thing in the program, so what it shows is the cause."""
    program, case = attempt.program, failure.case
    is_endless = failure.verdict in ("TLE", "OLE", "MLE")
    for name in ["opens", "fflush", "fgets", *["endless"] * is_endless]:
        if not (changed := program.probed(name)):
            continue
        with changed:
            outcome = changed.run(
                case.input, replace(attempt.limits, cpu=min(1, attempt.limits.cpu))
            )
        is_shown = _SEEN in outcome.stderr
        with suppress(ExerciseFault):
            is_shown |= name != "endless" and attempt.judged(case, outcome).verdict == "AC"
        # With its files it at least gets as far as printing.
        is_shown |= name == "opens" and bool(outcome.stdout) and not failure.outcome.stdout
        if is_shown:
            assert program.language is not None
            place = _only_line(program.language.probes[name].when, program.files)
            return autopsy.Finding("file" if name == "opens" else name, place, "")
    return None


def _only_line(pattern: str, files: autopsy.Files) -> tuple[str, int] | None:
    """The line that matches, if there is no doubt which is meant."""
    places = [
        (name, number)
        for name, text in files.items()
        for number, line in enumerate(bare_code(decode_lossy(text)).splitlines(), 1)
        if pattern and re.search(pattern, line)
    ]
    return places[0] if len(places) == 1 else None
