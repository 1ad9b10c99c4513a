"""The three classes against their peers."""

import os
import subprocess
import sys
from datetime import date
from functools import partial
from pathlib import Path

import inputs
from inputs import DAY
from peers import compiled, plain
from race import Board

from suavez import Policy, clinic_queue, lifeboat, sbc

SIZES = SMALL, _, LARGE = 200_000, 2_000_000, 20_000_000


def joins(births: list[date]) -> list[int]:
    join, ahead = clinic_queue(DAY).join, []
    for born in births:
        ahead.append(join(born).ahead)
    return ahead


def mix(births: list[date]) -> list[int]:
    queue, results = clinic_queue(DAY), []
    for number, born in enumerate(births, 1):
        results.append(queue.join(born).ahead)
        if number % 4 == 0:
            results.append(queue.serve().number)
        elif number % 4 == 2 and number // 2 in queue:
            queue.leave(number // 2)
    return results


def brazil_mix(people: list[tuple[date, list[str] | None]]) -> list[int]:
    queue, results = clinic_queue(DAY, policy=Policy.brazil()), []
    for number, (born, flags) in enumerate(people, 1):
        results.append(queue.join(born, flags=flags).ahead)
        if number % 4 == 0:
            results.append(queue.serve().number)
        elif number % 4 == 2 and number // 2 in queue:
            queue.leave(number // 2)
    return results


def in_bulk(board: Board, folder: Path, size: int, shape: str = "uniform", note: str = "") -> None:
    """The targets apply to the plain case alone, which has no note."""
    births, cpp = inputs.births(size, shape), compiled.cpp_solve(folder)
    text, crlf = inputs.clinic_text(births), inputs.clinic_text(births, "\r\n")
    by_cpp, by_numba = (
        ("tuned C++", lambda: cpp(text)),
        ("numba", lambda: compiled.numba_ranks(births)),
    )
    rows = [
        ("`solve`", lambda: clinic_queue.solve(text), by_cpp, 2),
        ("`ranks`", lambda: clinic_queue.ranks(DAY, births), by_numba, 2),
        ("`solve`, CRLF", lambda: clinic_queue.solve(crlf), by_cpp, 1),
        ("`join_many`", lambda: clinic_queue(DAY).join_many(births), by_numba, 1),
    ]
    for work, ours, (peer, theirs), must in rows[: 2 if note else 4]:
        is_judged = not note and (size == SMALL or (size == LARGE and work == "`solve`"))
        board.race(work + note, peer, size, ours, theirs, must if is_judged else None)


def as_processes(board: Board, folder: Path, size: int) -> None:
    (file := folder / "input").write_bytes(inputs.clinic_text(inputs.births(size)))

    def output(*command: object) -> Path:
        with file.open() as input, (result := folder / f"output{len(command)}").open("w") as output:
            subprocess.run(command, stdin=input, stdout=output, check=True)
        return result

    ours, theirs = Path(sys.executable).with_name("suavez"), compiled.scanf_program(folder)
    board.race(
        "`suavez solve`",
        "C++ with `scanf`",
        size,
        lambda: output(ours, "solve", "clinic_queue"),
        lambda: output(theirs),
        1.5 if size == SMALL else None,
        agree=lambda a, b: a.read_bytes() == b.read_bytes(),
    )


def from_python(board: Board) -> None:
    births = inputs.births(SMALL).tolist()
    flagged = list(zip(births, inputs.flags(SMALL), strict=True))
    people, events = inputs.lifeboat_text(SMALL), inputs.sbc_text(SMALL)
    for work, peer, ours, theirs, given, must in [
        ("`join(date)`", "acl-cpp-python", joins, plain.acl_joins, births, 1.3),
        ("`join(date)`", "`SortedList`", joins, plain.sorted_list_joins, births, 15),
        ("`lifeboat.solve`", "plain Python", lifeboat.solve, plain.lifeboat_solve, people, 5),
        ("`sbc.solve`", "plain Python", sbc.solve, plain.sbc_solve, events, 5),
        ("join, leave and serve", "`SortedList`", mix, plain.sorted_list_mix, births, 8),
        (
            "the same, `Policy.brazil()`",
            "`SortedList`",
            brazil_mix,
            plain.sorted_list_brazil,
            flagged,
            5,
        ),
        (
            "the same, all equal",
            "`SortedList`",
            mix,
            plain.sorted_list_mix,
            births[:1] * SMALL,
            None,
        ),
    ]:
        board.race(work, peer, SMALL, partial(ours, given), partial(theirs, given), must)


def targets(board: Board, folder: Path) -> None:
    board.section("The statement's largest size")
    in_bulk(board, folder, SMALL)
    as_processes(board, folder, SMALL)
    from_python(board)


def shapes(board: Board, folder: Path) -> None:
    board.section("Other birth dates, and the portable path")
    for shape in "sorted", "reversed", "all equal":
        in_bulk(board, folder, SMALL, shape, f", {shape}")
    subprocess.run(
        [sys.executable, __file__, folder], env=os.environ | {"SUAVEZ_NO_AVX2": "1"}, check=True
    )


def scale(board: Board, folder: Path) -> None:
    board.section("Larger sizes")
    if ("`solve`", SMALL) not in board.nanoseconds:
        in_bulk(board, folder, SMALL)
    for size in SIZES[1:]:
        in_bulk(board, folder, size)
        as_processes(board, folder, size)
    board.section("Growth and memory", "Figure", "Measured", "At most")
    for work in "`solve`", "`ranks`":
        growth = board.nanoseconds[work, LARGE] / board.nanoseconds[work, SMALL]
        board.at_most(f"{work}: time per person at {LARGE:,} over that at {SMALL:,}", growth, 3)
    for size, shape in (SIZES[1], "uniform"), (LARGE, "uniform"), (LARGE, "all equal"):
        command = [sys.executable, Path(__file__).with_name("memory.py"), str(size), shape]
        board.at_most(
            f"Bytes per ticket, {size:,}, {shape}", float(subprocess.check_output(command)), 32
        )


if __name__ == "__main__":  # a process of its own, since the instruction set is chosen once
    in_bulk(Board(), Path(sys.argv[1]), SMALL, note=", no AVX2")
