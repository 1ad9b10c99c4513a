"""The result of grading one program."""

from dataclasses import dataclass, field

from suavez._stored import Stored


@dataclass(frozen=True)
class Grade(Stored):
    """One student's result in one exercise, with the fields of `grades.json`.

    It names the `student`, the `problem` and the `verdict`. `score` is from 0 to 100, or None for
    ERROR and NOT_GRADED. `mistake` names a known one, and `feedback` is the letter's text.

    `input`, `expected` and `got` are the letter's failing case and the program's output. In
    `grades.json` they are null for an input over 64 KiB, and `got` is cut there. A pytest file
    gives none. `input_file` is where the whole input is, if the letter cuts it short. In a class,
    `behaviour` is an id shared by wrong programs that print the same on every case.
    """

    __module__ = "suavez.grading"

    student: str
    problem: str
    verdict: str
    """AC, PE, WA, TLE, MLE, OLE, RTE, CE, MISSING, ERROR or NOT_GRADED."""
    score: int | None
    mistake: str | None = None
    feedback: str = field(default="", repr=False)
    input: str | None = field(default=None, repr=False)
    expected: str | None = field(default=None, repr=False)
    got: str | None = field(default=None, repr=False)
    input_file: str | None = field(default=None, repr=False)
    behaviour: str | None = field(default=None, repr=False)

    def assert_accepted(self) -> None:
        """Fail the test, with the feedback, unless the verdict is AC."""
        __tracebackhide__ = True
        if self.verdict != "AC":
            raise AssertionError(f"{self.problem}: {self.verdict}\n{self.feedback}")
