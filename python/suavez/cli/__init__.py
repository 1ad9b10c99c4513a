"""The `suavez` command: arguments in, exit status out."""

import errno
import os
import sys

from suavez._core import MAX_TEXT_BYTES, InputError
from suavez._problems import SOLVERS

__all__ = ["main"]

_STANDARD_INPUT = "-"
_SMALLEST_READ = 1 << 22
_CHARACTERS_A_WRITE = 1 << 16


def main(argv: list[str] | None = None) -> int:
    """Run the command. Returns 0, or 1 for bad input; bad usage exits with 2."""
    words = sys.argv[1:] if argv is None else argv
    try:
        match words:
            # Importing argparse takes longer than solving 200,000 people, so these skip it.
            case ["solve", problem] if problem in SOLVERS:
                return _solve(problem, _STANDARD_INPUT)
            case ["solve", problem, file] if problem in SOLVERS and not file.startswith("-"):
                return _solve(problem, file)
        return _run(words)
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        if _is_a_closed_pipe(error):
            # Python flushes again on exit, and would complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
        return _fail(f"{error.filename or 'error'}: {error.strerror or error}")
    except MemoryError:
        return _fail("there is not enough memory for this input")


def _is_a_closed_pipe(error: OSError) -> bool:
    if sys.platform == "win32" and error.errno == errno.EINVAL:
        return not error.filename
    return isinstance(error, BrokenPipeError)


def _run(words: list[str]) -> int:
    from suavez.cli._arguments import parser

    if "--add" in words[:-1]:  # argparse would take its -2,5 for an option
        at = words.index("--add")
        words = [*words[:at], f"--add={words[at + 1]}", *words[at + 2 :]]
    arguments = parser().parse_args(words)
    if arguments.command == "solve":
        return _solve(arguments.problem, arguments.file, arguments.encoding)

    from suavez.cli import _exercise
    from suavez.grading._errors import MachineFault, SetupError

    try:
        match arguments.command:
            case "validate":
                refusal = _exercise.refusal(arguments, lambda: _read(arguments.file))
                return _refuse(arguments.file, refusal) if refusal else 0
            case "cases":
                return _exercise.write_cases(arguments)
            case "handout":
                return _exercise.write_handout(arguments)
            case "verify":
                return _exercise.verify_exercise(arguments)
            case "check":
                return _exercise.check_program(arguments)
            case _:
                # Only these two need the extra `grading`.
                from suavez.cli._grade import adjust_class, grade_class

                command = adjust_class if arguments.command == "adjust" else grade_class
                return command(arguments)
    except (SetupError, MachineFault, ModuleNotFoundError) as error:
        return _fail(str(error), status=2)


def _solve(problem: str, file: str, encoding: str | None = None) -> int:
    if not sys.stdout:
        return _fail("standard output is closed")
    try:
        output = SOLVERS[problem](_text(file, encoding))
    except InputError as error:
        return _refuse(file, error)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        return _refuse(file, f"line {line}: this is not {encoding} text")
    _write(output)
    return 0


def _text(file: str, encoding: str | None) -> str | bytes:
    """Without an encoding the bytes are left for the solver to decode."""
    data = _read(file)
    # Decoding could bring a text that was cut off back under the limit.
    return data.decode(encoding) if encoding and len(data) <= MAX_TEXT_BYTES else data


def _read(file: str) -> bytes:
    """Reads to just past the limit on text, so that an endless stream is refused too."""
    is_standard_input = file == _STANDARD_INPUT
    with open(0 if is_standard_input else file, "rb", closefd=not is_standard_input) as stream:
        pieces = []
        allowed = MAX_TEXT_BYTES + 1
        # A file comes in one piece, which needs no joining. A pipe has no size.
        wanted = max(os.fstat(stream.fileno()).st_size, _SMALLEST_READ)
        while allowed > 0:
            piece = stream.read(min(wanted, allowed))
            if not piece:
                break
            pieces.append(piece)
            allowed -= len(piece)
            wanted = _SMALLEST_READ
    return b"".join(pieces)


def _write(output: str) -> None:
    # Small pieces reuse their memory, and a fresh page costs more than filling it.
    for start in range(0, len(output), _CHARACTERS_A_WRITE):
        unwritten = output[start : start + _CHARACTERS_A_WRITE].encode()
        while unwritten:  # an unbuffered stream may take only a part
            written = sys.stdout.buffer.write(unwritten)
            unwritten = unwritten[written:]
    sys.stdout.buffer.flush()


def _refuse(file: str, error: object) -> int:
    name = "<stdin>" if file == _STANDARD_INPUT else file
    return _fail(f"{name}: {error}")


def _fail(message: str, status: int = 1) -> int:
    from suavez._printable import printable

    sys.stderr.buffer.write(f"suavez: {printable(message)}\n".encode())
    sys.stderr.flush()
    return status
