"""From files to programs: which files start one, and which go with them."""

import re
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from posixpath import basename, commonpath, dirname, relpath

from suavez._core import decode_lossy
from suavez._optional import needs
from suavez.grading._archives import BadArchive
from suavez.grading._errors import SetupError
from suavez.grading._memo import digest
from suavez.grading._running.languages import Language

SOURCE_BYTES = 1 << 20
Languages = Mapping[str, Language]
"""By extension."""

_COPY_MARK = re.compile(r"( ?\(\d+\)|-\d+)(?=\.\w+$)")
_NOT_CODE = re.compile(r""""(?:[^"\\\n]|\\.)*+"|'\\?.'|//.*|/\*(?s:.*?)(?:\*/|\Z)""")
_NOT_NAMES = {"main", "if", "for", "while", "switch", "catch"}
_IMPORT = re.compile(
    r"(?m)^[ \t]*+(?:#\s*include\s*\"|import\b|from\b|(?:pub )?mod\b|.*\brequire\().*"
)


@dataclass(frozen=True, eq=False)
class Source:
    language: Language
    files: Mapping[str, bytes]
    """By path; the first is where the program starts."""

    @cached_property
    def text(self) -> str:
        return "\n".join(map(decode_lossy, self.files.values()))

    @cached_property
    def digest(self) -> str:
        """A lone file's name has no bearing on its grade."""
        names = list(self.files) if len(self.files) > 1 else []
        return digest(self.language.name, names, *self.files.values())


@dataclass(frozen=True, eq=False)
class FoundProgram:
    """A program among someone's files."""

    source: Source
    paths: tuple[str, ...]
    is_part: bool
    """Whether it looks like a piece of another program rather than one of its own."""
    starts: bool = True
    """Whether it could run on its own all the same."""


def extension(path: str) -> str:
    """That of `midia.py.txt`, as Notepad saves it, is `.py`."""
    return PurePosixPath(path.lower().removesuffix(".txt")).suffix


def is_source(path: str, languages: Languages) -> bool:
    headers = {header for language in languages.values() for header in language.headers}
    return extension(path) in {*languages, *headers, ".ipynb"}


def bare_code(text: str) -> str:
    """Of a language like C: without comments, strings and characters, and on the same lines."""
    return _NOT_CODE.sub(lambda found: " " + "\n" * found[0].count("\n"), text)


def most_bytes(path: str) -> int:
    """A notebook holds its pictures too."""
    return 32 << 20 if extension(path) == ".ipynb" else SOURCE_BYTES


def unpacked(path: str, data: bytes) -> dict[str, bytes]:
    """A file's sources: itself, or a notebook's code. A damaged notebook is a BadArchive."""
    if extension(path) != ".ipynb":
        return {path: data}
    with needs("grading"):
        import nbformat

    try:
        with warnings.catch_warnings(action="ignore"):
            cells = nbformat.reads(decode_lossy(data), 4).cells  # type: ignore[no-untyped-call]
        codes = [str(cell.source) for cell in cells if cell.cell_type == "code"]
    except Exception as error:  # nbformat has no one class for a wrong shape
        raise BadArchive("notebook") from error
    files, script = {}, ""
    for code in codes:
        if saved := re.match(r"\s*%%writefile +(\w[\w.-]*)\s*\n", code):
            files[f"{path}/{saved[1]}"] = code[saved.end() :].encode(errors="replace")
        elif not re.match(r"\s*%%(?!time)", code):
            script += re.sub(r"(?m)^([ \t]*+)(?=! *[./a-z]|%[%a-z])", r"\1pass  # ", code) + "\n"
    if not files:
        return {f"{path}.py": script.encode(errors="replace")}
    has_code = re.search(r"(?m)^[ \t]*+(?!#|pass\b)\S", script)
    return files | ({f"{path}/cells.py": script.encode(errors="replace")} if has_code else {})


def programs_in(files: Mapping[str, bytes], languages: Languages) -> list[FoundProgram]:
    """One for each file in a known language, with the files that it needs."""
    parsed = [_File(path, data, languages.get(extension(path))) for path, data in files.items()]
    entries = [(file, file.language) for file in parsed if file.language]
    groups = {file: [other.path for other in _needed(file, parsed)] for file, _ in entries}
    imported = {path for paths in groups.values() for path in paths[1:]}
    started = {language for file, language in entries if file.starts}
    return [
        FoundProgram(
            Source(language, dict(_renamed(groups[file], files))),
            tuple(groups[file]),
            is_part=file.path in imported or (not file.starts and language in started),
            starts=file.starts,
        )
        for file, language in entries
    ]


class _File:
    """What a source says of the others."""

    def __init__(self, path: str, data: bytes, language: Language | None) -> None:
        self.path, self.language, text = path, language, decode_lossy(data)
        self.imports = set(re.findall(r"\w+", " ".join(_IMPORT.findall(text))))
        plain = PurePosixPath(_plain(path))
        self.module = re.split(
            r"\W", plain.parent.name if plain.stem == "__init__" else plain.stem
        )[-1]
        code = bare_code(text) if not language or language.entry else ""
        self.starts = bool(language and re.search(language.entry, code))
        self.words, self.defines = set(re.findall(r"\w+", code)), set[str]()
        if language and language.defines:
            self.defines = set(re.findall(rf"\b{language.defines}", code)) - _NOT_NAMES


def _needed(entry: _File, files: list[_File]) -> list[_File]:
    """It and what it imports; where files are linked, also those that define a name it lacks."""
    language, chosen = entry.language, [entry]
    assert language is not None
    # Two `main` functions cannot be linked, though two classes may each have one.
    pieces = [
        other
        for other in files
        if extension(other.path) in language.headers
        or (other.language is language and not (language.headers and other.starts))
    ]
    for file in chosen:
        for module in sorted(file.imports & {other.module for other in pieces}):
            named = _nearest([other for other in pieces if other.module == module], file)
            chosen += [other for other in named if other not in chosen]
        if file is chosen[-1]:
            defined = {name for own in chosen for name in own.defines}
            lacking = {word for own in chosen for word in own.words} - defined
            chosen += _nearest([other for other in pieces if other.defines & lacking], entry)[:1]
    return chosen


def source_of(file: Path, languages: Languages, *, with_neighbours: bool = False) -> Source:
    """The program that starts in `file`, perhaps with what it needs from the same folder."""
    if not is_source(file.name, languages):
        raise SetupError(f"{file}: the extension must be one of {', '.join(languages)}, .ipynb")

    def read(path: Path) -> bytes:
        with path.open("rb") as stream:
            return stream.read(most_bytes(path.name) + 1)

    try:
        files = unpacked(file.name, read(file))
    except BadArchive as error:
        raise SetupError(f"{file}: {error}") from None
    own = set(files)
    for other in sorted(file.parent.iterdir()) if with_neighbours else []:
        if is_source(other.name, languages) and other.suffix != ".ipynb" and other.is_file():
            files.setdefault(other.name, read(other))
    found = [found for found in programs_in(files, languages) if found.paths[0] in own]
    if not found:
        raise SetupError(f"{file}: there is no program in it")
    return min(found, key=lambda found: found.is_part).source


def _plain(path: str) -> str:
    """Without what saving or uploading it again adds."""
    return _COPY_MARK.sub("", re.sub(r"(?i)(\.\w+)\.txt$", r"\1", path))


def _nearest(files: list[_File], to: _File) -> list[_File]:
    """Of each kind, since a header and its source often lie in different folders."""

    def distance(file: _File) -> int:
        return len(PurePosixPath(relpath(dirname(file.path) or ".", dirname(to.path) or ".")).parts)

    def is_nearest(file: _File) -> bool:
        return distance(file) == min(distance(f) for f in files if f.language is file.language)

    return [*filter(is_nearest, files)]


def _renamed(paths: list[str], files: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
    """From their common folder, under the names that they know each other by."""
    top, plain = commonpath([dirname(path) for path in paths]), [_plain(path) for path in paths]
    mentions = b"\n".join(files[path] for path in paths)
    if re.search(rb"(from|import) +%s\." % re.escape(basename(top)).encode(), mentions):
        top = dirname(top)  # they know each other through that folder's name
    for path, name in zip(paths, plain, strict=True):
        keeps = plain.count(name) > 1 or PurePosixPath(path).name.encode() in mentions
        yield relpath(path if keeps else name, top or "."), files[path]
