"""What can stop the grader. None of it is ever a student's fault."""


class SetupError(ValueError):
    """The run cannot start as it was asked to. Nobody has been graded."""


class ExerciseFault(SetupError):
    """One of the exercise's own programs failed. The message names its file."""


class CannotRun(ExerciseFault):
    """The program's language is not known, or not installed here."""


class ForTheTeacher(Exception):
    """A work can have no score until the teacher has looked. The student is not told why."""


class MachineFault(Exception):
    """A compiler is absent or broken, or the machine is short of disk or time."""


class InheritedLimit(MachineFault):
    """A program failed, perhaps only because of a limit of the shell that started the grader."""


class Stopped(BaseException):
    """The run was ended from another thread. Not an Exception, so it never becomes a grade."""


def described(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)
