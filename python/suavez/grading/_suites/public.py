"""A suite as students may see it. Letters and handouts are made from this, and from no other."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from posixpath import basename

from suavez._core import decode_lossy
from suavez.grading._errors import ExerciseFault
from suavez.grading._suites.hiding import CASES, WHOLE, without_hidden
from suavez.grading._suites.imports import parsed
from suavez.grading._suites.placing import Slot
from suavez.grading._suites.repository import CONFIGURATIONS
from suavez.grading._suites.sessions import Test
from suavez.grading._suites.suite import Suite


class Public:
    def __init__(self, whole: Suite, hidden: Collection[Test]) -> None:
        """What is left is listed again, and cut further until it has no hidden test."""
        self._whole = whole
        self._hidden = hidden
        self._left_out: set[str] = set()
        self._cuts = dict.fromkeys(whole.test_files, CASES)
        self._cut()
        # A file's name may be worked out, so what only the hidden tests were seen to read goes too.
        unread = whole.opened() - self.suite.opened() - set(CONFIGURATIONS)
        self._left_out = {name for name in unread if basename(name) not in self._students_words()}
        if self._left_out & self.files.keys():
            self._cut()

    def importing(self, slot: Slot) -> Test:
        """A test that only imports the module, for where all of its own tests are hidden."""
        key = f"{self._importing_file(slot)}::test_it#1"
        return Test(key, "", Fraction(1), False, None, 0, 0)

    def remarks(self) -> list[str]:
        """For the teacher."""
        known = {test.key for test in [*self.suite.tests(), *self._hidden]}
        names = ", ".join(test.name for test in self._whole.tests() if test.key not in known)
        return (
            [f"these cannot be parted from hidden tests, and are hidden too: {names}"]
            if names
            else []
        )

    def _cut(self) -> None:
        unsafe = self._try(self._cuts)
        while unsafe:
            self._cuts |= {file: self._cuts[file] + 1 for file in unsafe}
            unsafe = self._try(self._cuts)

    def _try(self, cuts: Mapping[str, int]) -> set[str]:
        """Makes `files` and `suite`, and gives the test files that must be cut further."""
        whole, hidden = self._whole, {test.key for test in self._hidden}
        shown = [test for test in whole.listed() if test.key not in hidden]
        shown = [test for test in shown if cuts[test.file] <= WHOLE]
        given_up = [test for test in whole.listed() if cuts[test.file] > WHOLE]
        self.files = without_hidden(
            {name: data for name, data in whole.files.items() if name not in self._left_out},
            whole.code,
            [*self._hidden, *given_up],
            shown,
            cuts=cuts,
            students_words=self._students_words(),
        )
        files = dict(self.files)
        for slot in whole.places.slots:
            opening = f"import {slot.modules[0]}\n" if slot.modules else ""
            files[self._importing_file(slot)] = f"{opening}def test_it(): pass\n".encode()
        with_shown = {test.file for test in shown} & files.keys()
        tests = [file for file in whole.test_files if file in with_shown]
        code = {name: parsed(name, files[name]) for name in whole.code if name in files}
        self.suite = replace(whole, files=files, test_files=tests, code=code)
        with suppress(ExerciseFault):
            left = self.suite.listed()
            return {test.file for test in left if test.is_hidden}
        return {test.file for test in self._hidden if test.file in tests} or set(tests)

    def _importing_file(self, slot: Slot) -> str:
        return f"test_that_it_imports_{self._whole.places.slots.index(slot)}.py"

    def _students_words(self) -> set[str]:
        """What the starters and the statement mention. A student's code may need such a file."""
        whole = self._whole
        texts = [slot.starter or b"" for slot in whole.places.slots]
        texts += [*whole.places.given.values()]
        texts += [text for name, text in whole.files.items() if name.lower().endswith(".md")]
        words = set(re.findall(r"[\w-]+\.\w+", decode_lossy(b"\n".join(texts))))
        return words | {name.rpartition("/")[2] for name in whole.places.given}
