"""The result of grading one program."""

from dataclasses import dataclass, field

from suavez._stored import Stored


@dataclass(frozen=True)
class Grade(Stored):
    """One student's result in one exercise, with the fields of `grades.json`."""

    __module__ = "suavez.grading"

    student: str
    problem: str
    verdict: str
    """AC, PE, WA, TLE, MLE, OLE, RTE, CE, MISSING, ERROR or NOT_GRADED."""
    score: int | None
    """From 0 to 100; None for ERROR and NOT_GRADED."""
    mistake: str | None = None
    feedback: str = field(default="", repr=False)
    input: str | None = field(default=None, repr=False)
    """The shrunk failing case, with its `expected` output and what the program printed."""
    expected: str | None = field(default=None, repr=False)
    got: str | None = field(default=None, repr=False)
    input_file: str | None = field(default=None, repr=False)
    """Where the whole input is, when the feedback cuts it short."""
    behaviour: str | None = field(default=None, repr=False)
    """In a class, an id shared by wrong programs that print the same on every case."""

    def assert_accepted(self) -> None:
        """Fail the test, with the feedback, unless the verdict is AC."""
        __tracebackhide__ = True
        if self.verdict != "AC":
            raise AssertionError(f"{self.problem}: {self.verdict}\n{self.feedback}")
