"""The variables that a C or C++ program reads before it has given them a value."""

from suavez.grading._feedback.findings import Finding, Place
from suavez.grading._programs.examining.compiler_warnings import doubted_variables
from suavez.grading._running.building.programs import Program
from suavez.grading._running.building.variables import Variable
from suavez.grading._running.process import Limits, Outcome

_MOST_VARIABLES_TRIED = 12


def plainly_unset(program: Program) -> list[Finding]:
    """The variables whose first mention reads them, and that the compiler doubts too."""
    findings = []
    for variable in program.without_values():
        if variable.first_read and (doubt := _doubt_of(variable, program)):
            findings.append(doubt._replace(place=Place(variable.file, variable.first_read)))
    return findings


def differ(one: Outcome, other: Outcome, limits: Limits) -> bool:
    """Whether two builds did different things. To end just within a limit is no difference."""
    if not one.limit and not other.limit:
        return (one.stdout, one.status) != (other.stdout, other.status)
    ended = other if one.limit else one
    return not ended.limit and ended.cpu < limits.cpu / 2


def unset_on(input: bytes, program: Program, limits: Limits) -> Finding | None:
    """The variable by which garbage and zeros give different outcomes on that input.

    It is proven by a build in which it alone starts the other way. Failing that, it is one that
    the compiler doubts.
    """

    def unlikelihood(variable: Variable) -> tuple[bool, bool]:
        return not _doubt_of(variable, program), variable.is_set_first

    suspects = sorted(program.without_values(), key=unlikelihood)[:_MOST_VARIABLES_TRIED]
    for has_zeros in True, False:
        plain = program.refilled(has_zeros=True) if has_zeros else program
        assert plain is not None
        outcome = plain.run(input, limits)
        if differ(outcome, plain.run(input, limits), limits):  # it draws on chance or on the clock
            return None
        for variable in suspects:
            changed = program.refilled(has_zeros=has_zeros, but=variable)
            if changed and differ(outcome, changed.run(input, limits), limits):
                return _finding(variable, program)
    return next(iter(doubted_variables(program)), None)


def _finding(variable: Variable, program: Program) -> Finding:
    """It is at a line that reads the variable, if one is known, and else at its declaration."""
    doubt = _doubt_of(variable, program)
    if not doubt:
        return Finding("never_set", Place(variable.file, variable.line), name=variable.name)
    if variable.first_read:
        return doubt._replace(place=Place(variable.file, variable.first_read))
    return doubt


def _doubt_of(variable: Variable, program: Program) -> Finding | None:
    """A doubt is of the nearest variable above it that has the name."""
    for doubt in doubted_variables(program):
        assert doubt.place is not None
        above = [
            other
            for other in program.without_values()
            if (other.name, other.file) == (doubt.name, doubt.place.file)
            and other.line <= doubt.place.line
        ]
        if above and above[-1] == variable:
            return doubt
    return None
