"""Why a program failed, as far as there is evidence: from tools, experiments and its output."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from suavez._core import decode_lossy
from suavez.grading._errors import ExerciseFault, InheritedLimit
from suavez.grading._feedback.errors import runtime_error
from suavez.grading._feedback.findings import Files, Finding, Place, as_note
from suavez.grading._feedback.notes import Note
from suavez.grading._messages import Message, Writer
from suavez.grading._programs.comparison import differs_only_in_form, lines, squeezed
from suavez.grading._programs.examining import Examiner
from suavez.grading._programs.examining.compiler_warnings import from_warnings
from suavez.grading._programs.examining.unset import plainly_unset
from suavez.grading._programs.hints.differences import first_difference
from suavez.grading._programs.hints.sanitizers import from_sanitizers
from suavez.grading._programs.spec import Evidence
from suavez.grading._programs.trials import Trial
from suavez.grading._running.building.programs import Program
from suavez.grading._running.process import Outcome
from suavez.grading._running.sources import bare_code

_MOST_FINDINGS = 3
_MANY_ROWS = 1000
_MOST_BYTES_TO_RETRY_A_TIMEOUT = 4096
_MOST_PROBE_SECONDS = 1
_CAUSE_BY_PROBE = {"opens": "file", "fflush": "fflush", "fgets": "fgets", "endless": "endless"}
_LONG_STRING = re.compile(r"""(?s)("{3}|'{3}).*?\1""")
_FUNCTION = re.compile(r"(?m)^\s*def ")
# A line at the top level, other than a definition, an import, a comment or a constant.
_DOES_SOMETHING = re.compile(r"(?m)^(?!(def|class|import|from) |\w+ *=[^(\n]*$)\w")
_SEEN = b"suavez: seen"
"""What a probe prints when it sees what it looks for."""


def hints(writer: Writer, examiner: Examiner, failure: Trial, *, is_named: bool) -> list[Note]:
    """Where a known mistake was named, gives only the hints that point at a line."""
    files = examiner.program.files
    source = "\n".join(decode_lossy(text) for text in files.values())
    notes = []
    proven = None
    if not is_named:
        notes += [_note(writer, hint) for hint in _from_output(examiner, failure, source)]
        notes += first_difference(writer, examiner, failure)
        proven = _by_experiment(examiner, failure)
    needs_a_cause = not proven and not _has_the_answer(examiner, failure)

    findings = [proven] if proven else []
    if examiner.unset and not examiner.forgiven_unset:
        findings.append(examiner.unset)
        if failure.rests_on_unset:
            notes.append(Note(writer.say("hint.unset")))
            needs_a_cause = False
    if failure.outcome.crashed and (error := runtime_error(failure.outcome.stderr, files)):
        findings.append(error)
    if needs_a_cause:
        findings += _from_tools(examiner, failure)
    # A value that is never reset is often one that was never set.
    if is_named and not examiner.unset:
        findings += plainly_unset(examiner.program)[:1]
    findings = _first_for_each_place(findings)[:_MOST_FINDINGS]
    notes += [as_note(writer, finding, files) for finding in findings]

    is_explained = is_named or proven is not None
    if not is_explained and (hint := _from_spec(examiner, failure, source)):
        notes.append(_note(writer, hint))
    if needs_a_cause and not is_named and not notes:
        notes = _bare_warnings(writer, examiner.program)
    return notes


def luck_warning(writer: Writer, examiner: Examiner, *, sanitize: bool) -> list[Note]:
    """What shows that the cases which the program passed might fail on another machine."""
    program = examiner.program
    passed = [trial for trial in examiner.trials if trial.passed]
    if not passed:
        return []
    findings = [] if examiner.unset else plainly_unset(program)[:1]
    inputs = [trial.case.input for trial in passed]
    if sanitize and (found := from_sanitizers(program, inputs, examiner.limits)):
        findings.append(found)
    if not findings:
        return []
    notes = [as_note(writer, finding, program.files) for finding in findings]
    return [Note(writer.say("hint.luck")), *notes]


def _note(writer: Writer, hint: Message) -> Note:
    return Note(writer.text(hint), topic=writer.topic(hint.key))


def _has_the_answer(examiner: Examiner, failure: Trial) -> bool:
    """Whether the program worked it out, and only wrote it in another way."""
    if not failure.outcome.succeeded:
        return False
    if failure.verdict == "PE" or squeezed(failure.outcome.stdout) == squeezed(failure.answer):
        return True
    forgiven = examiner.forgiven(failure.case, failure.outcome)
    if forgiven and forgiven.trial.passed:
        return True
    return differs_only_in_form(failure.answer, failure.outcome.stdout)


def _from_tools(examiner: Examiner, failure: Trial) -> list[Finding]:
    """What goes wrong when the failing input is run again under the sanitizers."""
    program = examiner.program
    findings: list[Finding] = []
    input = failure.case.input
    if failure.verdict == "TLE" and len(input) >= _MOST_BYTES_TO_RETRY_A_TIMEOUT:
        return findings
    if sanitized := from_sanitizers(program, [input], examiner.limits):
        # A warning on the same line is the cause of what the sanitizers found there.
        warnings = from_warnings(program)
        findings += [warning for warning in warnings if warning.place == sanitized.place]
        findings.append(sanitized)
    return findings


def _bare_warnings(writer: Writer, program: Program) -> list[Note]:
    """The warnings that nothing ties to the failure, after a sentence that says so."""
    findings = _first_for_each_place(from_warnings(program))[:_MOST_FINDINGS]
    if not findings:
        return []
    notes = [as_note(writer, finding, program.files) for finding in findings]
    return [Note(writer.say("hint.warnings")), *notes]


def _first_for_each_place(findings: list[Finding]) -> list[Finding]:
    by_place: dict[Place | None, Finding] = {}
    for finding in findings:
        by_place.setdefault(finding.place, finding)
    return list(by_place.values())


def _from_spec(examiner: Examiner, failure: Trial, source: str) -> Message | None:
    passed = [trial.case for trial in examiner.trials if trial.passed]
    failed = [trial.case for trial in examiner.trials if not trial.passed]
    if not failed:
        return None
    evidence = Evidence(shown=failure.case, failed=failed, passed=passed, source=source)
    return examiner.spec.hint(evidence)


def _from_output(examiner: Examiner, failure: Trial, source: str) -> Iterator[Message]:
    answer, output = failure.answer, failure.outcome.stdout
    if failure.outcome.succeeded and answer != output and lines(answer) == lines(output):
        yield Message("hint.unseen")
    elif failure.verdict == "WA" and differs_only_in_form(answer, output):
        yield Message("hint.form")
    if failure.outcome.succeeded and not output and _only_defines(examiner.program, source):
        yield Message("hint.only_defines")
    if failure.verdict in ("WA", "RTE") and not failure.is_cut:
        yield from _what_lenience_would_forgive(examiner, failure, source)
    rows = len(failure.case.rows)
    passes_some = any(trial.passed for trial in examiner.trials)
    if failure.verdict == "TLE" and rows > _MANY_ROWS and passes_some:
        yield Message("hint.too_slow", {"size": rows})


def _only_defines(program: Program, source: str) -> bool:
    if not program.language or program.language.name != "python":
        return False
    code = _LONG_STRING.sub("''", source)
    return bool(_FUNCTION.search(code)) and not _DOES_SOMETHING.search(code)


def _what_lenience_would_forgive(
    examiner: Examiner, failure: Trial, source: str
) -> Iterator[Message]:
    forgiven = examiner.forgiven(failure.case, failure.outcome)
    if not forgiven or not forgiven.trial.passed:
        return
    status = failure.outcome.status
    if forgiven.first_prompt:
        yield Message("hint.prompt", {"prompt": forgiven.first_prompt})
        if status:
            yield Message("hint.also_exit")
    elif not failure.outcome.signal and re.search(r"^void main", source, re.MULTILINE):
        yield Message("hint.void_main")
    else:
        yield Message("hint.right_then_exit")


def _by_experiment(examiner: Examiner, failure: Trial) -> Finding | None:
    """Each probe changes one thing in the program, so what it shows is the cause."""
    program = examiner.program
    limits = replace(examiner.limits, cpu=min(_MOST_PROBE_SECONDS, examiner.limits.cpu))
    for probe in _CAUSE_BY_PROBE:
        if probe == "endless" and failure.verdict not in ("TLE", "OLE", "MLE"):
            continue
        changed = program.with_probe(probe)
        if not changed:
            continue
        with suppress(InheritedLimit):
            outcome = changed.run(failure.case.input, limits)
            if _shows_the_cause(probe, outcome, examiner, failure):
                return _proven(probe, program)
    return None


def _proven(probe: str, program: Program) -> Finding:
    language = program.language
    assert language is not None
    if probe == "endless" and language.name == "python":
        return Finding("endless_python", place=None)
    return Finding(_CAUSE_BY_PROBE[probe], _only_line(language.probes[probe].when, program.files))


def _shows_the_cause(probe: str, outcome: Outcome, examiner: Examiner, failure: Trial) -> bool:
    if _SEEN in outcome.stderr:
        return True
    if probe == "endless":
        return False
    # It prints only under this probe, so failing to open a file was the cause.
    if probe == "opens" and outcome.stdout and not failure.outcome.stdout:
        return True
    try:
        return examiner.judged(failure.case, outcome).verdict == "AC"
    except ExerciseFault:
        return False


def _only_line(pattern: str, files: Files) -> Place | None:
    """The line that matches, if there is no doubt which is meant."""
    if not pattern:
        return None
    places = []
    for name, text in files.items():
        # Unlike `splitlines`, a compiler ends no line at a form feed.
        for number, line in enumerate(re.split(r"\r\n?|\n", bare_code(decode_lossy(text))), 1):
            if re.search(pattern, line):
                places.append(Place(name, number))
    return places[0] if len(places) == 1 else None
