"""Which of the classes that Java's compiler wrote starts the program."""

import re
from pathlib import Path, PurePosixPath

from suavez.grading._running.sources import Source, bare_code

_PUBLIC_CLASS = re.compile(r"\bpublic\s+(?:final\s+)?class\s+(\w+)")
# How a Java class file spells the parameters `(String[])`.
_MAIN_PARAMETERS = b"([Ljava/lang/String;)V"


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
