"""The C++ and numba peers."""

import ctypes
import subprocess
import sysconfig
from collections.abc import Callable
from pathlib import Path

import numba
import numpy as np
from inputs import CHILD_DAYS, DAY, KEYS

_HERE = Path(__file__).parent
_TODAY = int(np.datetime64(DAY).astype(np.int64))


def _build(name: str, folder: Path, *flags: str) -> Path:
    command = ["g++", "-std=c++20", "-O3", "-march=native", *flags, _HERE / f"{name}.cpp"]
    subprocess.run([*command, "-o", folder / name], check=True)
    return folder / name


def cpp_solve(folder: Path) -> Callable[[bytes], str]:
    library = _build("fenwick", folder, "-shared", "-fPIC", f"-I{sysconfig.get_path('include')}")
    solve = ctypes.PyDLL(str(library)).solve
    solve.argtypes, solve.restype = [ctypes.py_object], ctypes.py_object
    return solve


def scanf_program(folder: Path) -> Path:
    return _build("scanf", folder)


def numba_ranks(births: np.ndarray) -> np.ndarray:
    ahead = np.empty(len(births), np.int64)
    _ranks(births.view(np.int64), np.zeros(2 * KEYS, np.uint32), ahead)
    return ahead


@numba.njit
def _ranks(births: np.ndarray, tree: np.ndarray, ahead: np.ndarray) -> None:
    """The tree of fenwick.cpp. Unsigned indices spare numba its test for negative ones."""
    one = np.uint32(1)
    for person in range(len(births)):
        old = _TODAY - births[person]
        # With no branch: a child's key is its age in days, and anyone else's has its bits flipped.
        leaf = np.uint64((old ^ (-(old >= CHILD_DAYS) & (KEYS - 1))) + KEYS)
        count = tree[leaf]
        tree[leaf] = count + one
        for level in range(16):
            is_right = np.uint32(leaf >> np.uint64(level)) & one
            node = leaf >> np.uint64(level + 1)
            count += tree[node] * is_right
            tree[node] += is_right ^ one
        ahead[person] = count
