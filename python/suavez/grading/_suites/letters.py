"""What a student is told of the teacher's tests."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from suavez._core import decode_lossy, folded
from suavez._printable import printable
from suavez.grading._feedback.errors import runtime_error
from suavez.grading._feedback.findings import Files, Finding, Place, as_note, in_words
from suavez.grading._feedback.notes import Block, Feedback, Note, mistake_note
from suavez.grading._messages import Message, Writer
from suavez.grading._running._inside.cells import cell_at
from suavez.grading._running.process import Limits
from suavez.grading._suites._session.events import Failure
from suavez.grading._suites.clues import returns_a_value, unseen_difference
from suavez.grading._suites.sessions import Test
from suavez.grading._suites.suite import AuthorsModule, SuiteRun

_MOST_BLOCKS = 30
_MOST_STUMBLES = 3
# The other causes are worded for a program that reads its input.
_CAUSES_OF_ANY_CODE = "package", "index", "division", "recursion", "unpacking", "undefined_name"
_CAUSE_BY_KIND = {"input": "asks_for_input", "exit": "exits", "memory": "grows"}

_DEFINITION = re.compile(r"(?P<indentation>\s*)(def|class) +(?P<name>\w+)")

_Failed = Sequence[tuple[Test, Failure]]


class SuiteFeedback:
    """`run` gives the counts. The words come from `told`, which held no hidden test."""

    def __init__(
        self,
        writer: Writer,
        run: SuiteRun,
        told: SuiteRun,
        files: Files,
        limits: Limits,
        mistake: AuthorsModule | None,
        passing_alone: Sequence[Test],
    ) -> None:
        self._writer = writer
        self._say = writer.say
        self._run = run
        self._told = told
        self._files = files
        self._limits = limits
        self._mistake = mistake
        self._passing_alone = passing_alone

    def feedback(self) -> Feedback:
        run = self._run
        if not run.failures:
            verdict = Note(self._say("suite.accepted", count=len(run.tests)))
            return Feedback([verdict, *self._forgiven()])
        _, first = run.failed[0]
        if first.kind == "forbidden":
            return Feedback([self._note(Finding("forbidden", self._place(first), name=first.name))])

        counted = {test.key for test in run.tests}
        told = [
            pair for pair in self._told.failed if pair[0].key not in counted - run.failures.keys()
        ]
        early = [failure for _, failure in told if failure.is_before_tests]
        shown = [(test, failure) for test, failure in told if not failure.is_before_tests]
        # An import that fails is told in place of all the tests that it has cost.
        explained = {test.key for test in [*self._passing_alone, *(test for test, _ in told)]}
        untold = [
            test
            for test, failure in run.failed
            if test.key not in explained and failure.kind != "absent"
            if not (failure.is_before_tests and failure.file in [one.file for one in early])
        ]
        notes = [Note(" ".join(self._tally())), *self._of_absent()]
        notes += [note for failure in early for note in self._of_import(failure)]
        notes += [note for _, failure in told for note in self._of_stumbles(failure)]
        if self._mistake and shown:
            notes.append(mistake_note(self._writer, self._mistake.name, self._mistake.explanation))
        notes += self._of_unwritten(shown)
        notes += self._causes(shown)
        if names := [printable(test.name) for test in self._passing_alone]:
            notes.append(self._hint(Message("hint.state"))._replace(code="\n".join(names)))
        if untold:
            notes.append(Note(self._say("suite.hidden", count=len(untold))))
        notes += self._forgiven()

        tried = [pair for pair in shown if pair[1].kind not in ("unwritten", "absent")]
        blocks = [self._block(test, failure) for test, failure in tried[:_MOST_BLOCKS]]
        if rest := [printable(test.name) for test, _ in tried[_MOST_BLOCKS:]]:
            blocks.append(Block(self._say("suite.others"), "\n".join(rest)))
        return Feedback(list(dict.fromkeys(notes)), blocks)  # each note once

    def _tally(self) -> Iterator[str]:
        run = self._run
        yield self._say("suite.passed", count=len(run.passed), tests=len(run.tests))
        if any(test.points != 1 for test in run.tests) or run.earned != len(run.passed):
            yield self._say("suite.points", earned=float(run.earned), points=float(run.points))
        if run.hurried:
            yield self._say("feedback.hurried", count=run.hurried)

    def _forgiven(self) -> Iterator[Note]:
        for file, line in self._told.passed_over:
            if not cell_at(self._files[file], line).number:
                yield self._note(Finding("passed_over", Place(file, line)))
            elif self._run.failures:
                yield self._note(Finding("cell_never_ends", Place(file, line)))

    def _of_absent(self) -> Iterator[Note]:
        failures = self._run.failures.values()
        for name, count in Counter(one.name for one in failures if one.kind == "absent").items():
            text = self._say("suite.absent", name=name, count=count)
            yield self._lacking(name, text)

    def _lacking(self, name: str, text: str) -> Note:
        return Note(text, topic=self._say("suite.lacks", name=name), name=f"lacks.{name}")

    def _of_stumbles(self, failure: Failure) -> Iterator[Note]:
        for file, line, error in failure.stumbles[:_MOST_STUMBLES]:
            if self._place(Failure("", file=file, line=line)):
                yield self._note(Finding("cell_fails", Place(file, line), said=error))

    def _of_import(self, failure: Failure) -> Iterator[Note]:
        has_cost_all = all(one.is_before_tests for one in self._run.failures.values())
        key = "suite.on_import" if has_cost_all and not self._run.passed else "suite.some_on_import"
        yield Note(self._say(key), topic=self._writer.topic("suite.on_import"))
        cause = self._cause(failure)
        top_line = Place(*failure.importing) if failure.importing else None
        if failure.kind == "input":
            yield self._note(Finding("input_on_import", top_line))
            return
        if cause:
            yield self._note(cause._replace(said=failure.error))
        else:
            yield Note(self._say("suite.happened", what=self._what_came_back(failure)))
        if top_line and not (cause and cause.cause in ("package", "syntax")):
            yield self._note(Finding("runs_on_import", top_line))

    def _of_unwritten(self, failed: _Failed) -> Iterator[Note]:
        needing = defaultdict(list)
        for test, failure in failed:
            if failure.kind == "unwritten":
                needing[failure.name].append(printable(test.name))
        for name, tests in needing.items():
            text = self._say("suite.unwritten", name=name, count=len(tests))
            yield self._lacking(name, text)._replace(code="\n".join(tests))
            if finding := self._near_miss(name):
                yield self._note(finding)

    def _near_miss(self, name: str) -> Finding | None:
        """A definition that the student may have meant as that name."""
        for file, source in self._files.items():
            for number, line in enumerate(decode_lossy(source).split("\n"), 1):
                found = _DEFINITION.match(line)
                if not found:
                    continue
                if found["name"] == name and found["indentation"]:
                    return Finding("indented", Place(file, number), name=name)
                if found["name"] != name and _spelling(found["name"]) == _spelling(name):
                    return Finding("misspelt", Place(file, number), name=name)
        return None

    def _causes(self, failed: _Failed) -> Iterator[Note]:
        for _, failure in failed:
            if cause := self._cause(failure):
                yield self._note(cause)
            elif failure.got == "None" or "NoneType" in failure.error:
                hint = "hint.prints" if failure.has_printed else "hint.none"
                if failure.steps and returns_a_value(failure.steps[-1], self._files.values()):
                    hint = "hint.returns_none"
                yield self._hint(Message(hint))
            elif difference := unseen_difference(failure.expected, failure.got):
                yield self._hint(difference)
            if failure.is_in_set_up:
                yield Note(self._say("suite.set_up"))

    def _hint(self, hint: Message) -> Note:
        return Note(self._writer.text(hint), topic=self._writer.topic(hint.key))

    def _cause(self, failure: Failure) -> Finding | None:
        place = self._place(failure)
        if not place or failure.kind in ("time", "output"):
            return None
        if failure.kind == "input" and failure.importing:
            return Finding("input_on_import", Place(*failure.importing))
        if failure.kind == "wrong" and not failure.error:
            return Finding("stopped", place)
        if failure.kind in _CAUSE_BY_KIND:
            return Finding(_CAUSE_BY_KIND[failure.kind], place)
        if failure.error.startswith(("SyntaxError", "IndentationError", "TabError")):
            return Finding("syntax", place, said=failure.error)
        found = runtime_error(failure.error.encode(errors="replace"), files={})
        if not found or found.cause not in _CAUSES_OF_ANY_CODE:
            return Finding("stopped", place, said=failure.error.partition(":")[0])
        return Finding(found.cause, place, name=found.name)

    def _place(self, failure: Failure) -> Place | None:
        lines = self._files.get(failure.file, b"").splitlines()
        return Place(failure.file, failure.line) if 1 <= failure.line <= len(lines) else None

    def _note(self, finding: Finding) -> Note:
        return as_note(self._writer, finding, self._files)

    def _block(self, test: Test, failure: Failure) -> Block:
        rows = {
            "example": failure.example.splitlines(),
            "call": failure.steps,
            "expected": [self._what_was_expected(failure)],
            "got": [self._what_came_back(failure)],
            "afterwards": () if failure.example else failure.afterwards,
            "message": [failure.message],
        }
        labelled = {
            f"{self._say(f'row.{name}')}:": lines for name, lines in rows.items() if any(lines)
        }
        width = max(map(len, labelled), default=0)
        text = []
        for label, lines in labelled.items():
            text.append(f"{label:{width}} {printable(lines[0])}")
            text += [f"{'':{width}} {printable(line)}" for line in lines[1:]]
        return Block(
            printable(failure.test or test.name), "\n".join(text) or self._say("suite.fails")
        )

    def _what_was_expected(self, failure: Failure) -> str:
        if failure.expectation in ("raises", "holds"):
            return self._say(f"suite.{failure.expectation}", what=failure.expected)
        return failure.expected

    def _what_came_back(self, failure: Failure) -> str:
        if failure.got:
            return failure.got
        if failure.error:
            error = printable(failure.error)
            if not (place := self._place(failure)):
                return self._say("suite.in_the_test", error=error)
            where = in_words(self._writer, place, self._files)
            return f"{error} ({where[0].lower()}{where[1:]})"
        if failure.kind == "wrong":
            return self._say("ending.no_error") if failure.expectation == "raises" else ""
        return self._say(
            f"ending.{failure.kind}",
            name=failure.name,
            credit=float(failure.credit),
            seconds=float(round(failure.seconds or self._limits.cpu, 2)),
            megabytes=self._limits.memory >> 20,
        )


def _spelling(name: str) -> str:
    return folded(name).replace("_", "")
