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
from race import Board, Race

from suavez import Policy, clinic_queue, lifeboat, sbc

SMALL, MEDIUM, LARGE = 200_000, 2_000_000, 20_000_000
BULK_MUSTS = {
    ("`solve`", SMALL): 2,
    ("`solve`", LARGE): 2,
    ("`ranks`", SMALL): 2,
    ("`solve`, CRLF", SMALL): 1,
    ("`join_many`", SMALL): 1,
}


def joins(births: list[date]) -> list[int]:
    join = clinic_queue(DAY).join
    ahead = []
    for born in births:
        ahead.append(join(born).ahead)
    return ahead


def mix(births: list[date]) -> list[int]:
    """Everyone joins. For each four who do, one is served and one may leave."""
    queue = clinic_queue(DAY)
    results = []
    for number, born in enumerate(births, 1):
        results.append(queue.join(born).ahead)
        if number % 4 == 0:
            results.append(queue.serve().number)
        elif number % 4 == 2 and number // 2 in queue:
            queue.leave(number // 2)
    return results


def brazil_mix(people: list[tuple[date, list[str] | None]]) -> list[int]:
    """The loop of `mix`, with flags. Sharing it would put an extra call in what is timed."""
    queue = clinic_queue(DAY, policy=Policy.brazil())
    results = []
    for number, (born, flags) in enumerate(people, 1):
        results.append(queue.join(born, flags=flags).ahead)
        if number % 4 == 0:
            results.append(queue.serve().number)
        elif number % 4 == 2 and number // 2 in queue:
            queue.leave(number // 2)
    return results


def bulk_races(folder: Path, size: int, shape: str = "uniform") -> list[Race]:
    births = inputs.births(size, shape)
    text, crlf = inputs.clinic_text(births), inputs.clinic_text(births, "\r\n")
    cpp = partial(compiled.cpp_solve(folder), text)
    numba = partial(compiled.numba_ranks, births)
    return [
        Race("`solve`", lambda: clinic_queue.solve(text), "tuned C++", cpp),
        Race("`ranks`", lambda: clinic_queue.ranks(DAY, births), "numba", numba),
        Race("`solve`, CRLF", lambda: clinic_queue.solve(crlf), "tuned C++", cpp),
        Race("`join_many`", lambda: clinic_queue(DAY).join_many(births), "numba", numba),
    ]


def in_bulk(board: Board, folder: Path, size: int) -> None:
    for race in bulk_races(folder, size):
        board.run(race, size=size, must=BULK_MUSTS.get((race.work, size)))


def variant(board: Board, folder: Path, name: str, shape: str = "uniform") -> None:
    """`solve` and `ranks` under other conditions, with no target."""
    solve, ranks, *_ = bulk_races(folder, SMALL, shape)
    for race in solve, ranks:
        board.run(race._replace(work=f"{race.work}, {name}"), size=SMALL, must=None)


def as_processes(board: Board, folder: Path, size: int) -> None:
    input_file = folder / "input"
    input_file.write_bytes(inputs.clinic_text(inputs.births(size)))

    def run(command: list[str | Path], output_file: Path) -> Path:
        with input_file.open() as input, output_file.open("w") as output:
            subprocess.run(command, stdin=input, stdout=output, check=True)
        return output_file

    suavez = Path(sys.executable).with_name("suavez")
    race = Race(
        work="`suavez solve`",
        ours=partial(run, [suavez, "solve", "clinic_queue"], folder / "our-output"),
        peer="C++ with `scanf`",
        theirs=partial(run, [compiled.scanf_program(folder)], folder / "their-output"),
        agree=lambda ours, theirs: ours.read_bytes() == theirs.read_bytes(),
    )
    board.run(race, size=size, must=1.5 if size == SMALL else None)


def from_python(board: Board) -> None:
    births = inputs.births(SMALL).tolist()
    equal_births = [births[0]] * SMALL
    flagged = list(zip(births, inputs.flags(SMALL), strict=True))
    people, events = inputs.lifeboat_text(SMALL), inputs.sbc_text(SMALL)
    sorted_list = "`SortedList`"
    for work, peer, ours, theirs, given, must in [
        ("`join(date)`", "acl-cpp-python", joins, plain.acl_joins, births, 1.3),
        ("`join(date)`", sorted_list, joins, plain.sorted_list_joins, births, 15),
        ("`lifeboat.solve`", "plain Python", lifeboat.solve, plain.lifeboat_solve, people, 5),
        ("`sbc.solve`", "plain Python", sbc.solve, plain.sbc_solve, events, 5),
        ("join, leave and serve", sorted_list, mix, plain.mix, births, 8),
        ("the same, `Policy.brazil()`", sorted_list, brazil_mix, plain.brazil_mix, flagged, 5),
        ("the same, all equal", sorted_list, mix, plain.mix, equal_births, None),
    ]:
        race = Race(work, ours=partial(ours, given), peer=peer, theirs=partial(theirs, given))
        board.run(race, size=SMALL, must=must)


def targets(board: Board, folder: Path) -> None:
    board.table_of_races("The statement's largest size")
    in_bulk(board, folder, SMALL)
    as_processes(board, folder, SMALL)
    from_python(board)


def shapes(board: Board, folder: Path) -> None:
    board.table_of_races("Other birth dates, and the portable path")
    for shape in "sorted", "reversed", "all equal":
        variant(board, folder, name=shape, shape=shape)
    # A process chooses its instruction set once, so this file is run again as a script.
    subprocess.run(
        [sys.executable, __file__, folder], env=os.environ | {"SUAVEZ_NO_AVX2": "1"}, check=True
    )


def scale(board: Board, folder: Path) -> None:
    board.table_of_races("Larger sizes")
    if ("`solve`", SMALL) not in board.nanoseconds:
        in_bulk(board, folder, SMALL)
    for size in MEDIUM, LARGE:
        in_bulk(board, folder, size)
        as_processes(board, folder, size)
    board.table_of_bounds("Growth and memory")
    for work in "`solve`", "`ranks`":
        growth = board.nanoseconds[work, LARGE] / board.nanoseconds[work, SMALL]
        board.at_most(f"{work}: time per person at {LARGE:,} over that at {SMALL:,}", growth, 3)
    for size, shape in (MEDIUM, "uniform"), (LARGE, "uniform"), (LARGE, "all equal"):
        command = [sys.executable, Path(__file__).with_name("memory.py"), str(size), shape]
        ticket_bytes = float(subprocess.check_output(command))
        board.at_most(f"Bytes per ticket, {size:,}, {shape}", ticket_bytes, 32)


if __name__ == "__main__":
    variant(Board(), Path(sys.argv[1]), name="no AVX2")
