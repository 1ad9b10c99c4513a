"""What a compiler's output tells about how to start it, and whether it can start at all."""

import os
import re
import shutil
from pathlib import Path, PurePosixPath

from suavez.grading._running.compiling import COMPILING, EXECUTABLE
from suavez.grading._running.languages import Language
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import Source, bare_code

# readelf's row for a part that is loaded: "LOAD Offset VirtAddr PhysAddr FileSiz MemSiz ...".
_SEGMENT_SIZE = re.compile(rb"(?m)^ +LOAD +(?:0x[0-9a-f]+ +){4}(0x[0-9a-f]+)")

_PUBLIC_CLASS = re.compile(r"\bpublic\s+(?:final\s+)?class\s+(\w+)")
# How a Java class file spells the parameters `(String[])`.
_MAIN_PARAMETERS = b"([Ljava/lang/String;)V"


def unloadable_bytes(runner: Runner, language: Language, folder: Path) -> int:
    """The executable's size with its static arrays, if this machine's memory is smaller; or 0.

    The system would kill such a program as it starts, which would look like any other crash.
    """
    executable = folder / EXECUTABLE
    if executable.is_symlink() or not executable.is_file():
        return 0
    if not shutil.which("readelf", path=os.defpath):  # it comes with the linker, in binutils
        return 0
    # The student's source shaped this file, so it is read in the sandbox.
    table = runner.run_isolated(
        language,
        ["readelf", "--program-headers", "--wide", EXECUTABLE],
        input=b"",
        limits=COMPILING,
        folders={"program": folder},
    ).stdout
    size = sum(int(segment, 16) for segment in _SEGMENT_SIZE.findall(table))
    machine_memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return size if size > machine_memory else 0


def main_class(folder: Path, entry: str, source: Source) -> str:
    """The Java class to start, with its package. The program's first file is saved as `entry`."""
    files = [file for file in sorted(folder.rglob("*.class")) if not file.is_symlink()]
    if not files:
        return "Main"
    entry_name = PurePosixPath(entry).name
    public = _PUBLIC_CLASS.findall(bare_code(source.text))

    def likelihood(file: Path) -> tuple[bool, ...]:
        code = file.read_bytes()
        return (
            _spelt("main") in code,
            _spelt(entry_name) in code,  # a class names the file that it came from
            _MAIN_PARAMETERS in code,
            file.stem in public,
            f"{file.stem}.java" == entry_name,
        )

    best = max(files, key=likelihood)
    return ".".join(best.relative_to(folder).with_suffix("").parts)


def _spelt(name: str) -> bytes:
    """A name as a class file holds it."""
    letters = name.encode()
    return b"\x01" + len(letters).to_bytes(2) + letters
