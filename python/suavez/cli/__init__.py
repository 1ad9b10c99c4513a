"""The `suavez` command: arguments in, exit status out."""

import os
import sys

from suavez._core import MAX_TEXT_BYTES, InputError
from suavez._problems import SOLVERS

__all__ = ["main"]


def main(argv: list[str] | None = None) -> int:
    """Run the command. Returns 0, or 1 for bad input; bad usage exits with 2."""
    words = sys.argv[1:] if argv is None else argv
    try:
        match words:
            # Importing argparse takes longer than solving 200,000 people, so these skip it.
            case ["solve", problem] if problem in SOLVERS:
                return _solve(problem, "-")
            case ["solve", problem, file] if problem in SOLVERS and not file.startswith("-"):
                return _solve(problem, file)
        return _run(words)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # Python flushes again on exit, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        return _fail(f"{error.filename or 'error'}: {error.strerror or error}")
    except MemoryError:
        return _fail("there is not enough memory for this input")


def _run(words: list[str]) -> int:
    from suavez.cli._arguments import parser

    arguments = parser().parse_args(words)
    if arguments.command == "solve":
        return _solve(arguments.problem, arguments.file, arguments.encoding)
    from suavez.cli import _exercise
    from suavez.grading._errors import MachineFault, SetupError

    try:
        if arguments.command == "validate":
            refusal = _exercise.refusal(arguments, lambda: _read(arguments.file))
            return _refuse(arguments.file, refusal) if refusal else 0
        if arguments.command == "grade":
            from suavez.cli._grade import grade_class

            return grade_class(arguments)
        return _exercise.COMMANDS[arguments.command](arguments)
    except (SetupError, MachineFault, ModuleNotFoundError) as error:
        return _fail(str(error), status=2)


def _solve(problem: str, file: str, encoding: str | None = None) -> int:
    if not sys.stdout:
        return _fail("standard output is closed")
    try:
        output = SOLVERS[problem](_read(file).decode(encoding) if encoding else _read(file))
    except InputError as error:
        return _refuse(file, error)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        return _refuse(file, f"line {line}: this is not {encoding} text")
    # In pieces that reuse their memory: a fresh page costs more than filling it.
    for start in range(0, len(output), 1 << 16):
        piece = output[start : start + (1 << 16)].encode()
        while piece:  # an unbuffered stream may take only a part
            piece = piece[sys.stdout.buffer.write(piece) :]
    sys.stdout.buffer.flush()
    return 0


def _read(file: str) -> bytes:
    """The file, or standard input for "-", up to just past the limit on text."""
    with open(0 if file == "-" else file, "rb", closefd=file != "-") as stream:
        size, pieces, room = os.fstat(stream.fileno()).st_size, [], MAX_TEXT_BYTES + 1
        while room and (piece := stream.read(min(room, max(size, 1 << 22)))):
            pieces.append(piece)
            room -= len(piece)
            size = 0
    return b"".join(pieces)


def _refuse(file: str, error: object) -> int:
    return _fail(f"{'<stdin>' if file == '-' else file}: {error}")


def _fail(message: str, status: int = 1) -> int:
    from suavez._printable import printable

    sys.stderr.buffer.write(f"suavez: {printable(message)}\n".encode())
    sys.stderr.flush()
    return status
