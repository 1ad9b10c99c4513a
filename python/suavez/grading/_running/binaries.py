"""What a compiler's output tells about how to start it, and whether it can start at all."""

import os
import re
import shutil
from pathlib import Path

from suavez.grading._running.compiling import COMPILING, EXECUTABLE
from suavez.grading._running.languages import Language
from suavez.grading._running.runner import Runner

# readelf's row for a part that is loaded: "LOAD Offset VirtAddr PhysAddr FileSiz MemSiz ...".
_SEGMENT_SIZE = re.compile(rb"(?m)^ +LOAD +(?:0x[0-9a-f]+ +){4}(0x[0-9a-f]+)")

_PUBLIC_CLASS = re.compile(r"\bpublic\s+(?:final\s+)?class\s+(\w+)")
# How a Java class file spells the name `main`, and the parameters `(String[])`.
_MAIN_NAME = b"\x01\x00\x04main"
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


def main_class(folder: Path, source_text: str) -> str:
    """The Java class to start, with its package. Of those with a `main`, it is the public one."""
    files = [file for file in sorted(folder.rglob("*.class")) if not file.is_symlink()]
    if not files:
        return "Main"
    public = _PUBLIC_CLASS.findall(source_text)

    def likelihood(file: Path) -> tuple[bool, ...]:
        code = file.read_bytes()
        name = file.stem
        return _MAIN_NAME in code, _MAIN_PARAMETERS in code, name in public, name == "Main"

    best = max(files, key=likelihood)
    return ".".join(best.relative_to(folder).with_suffix("").parts)
