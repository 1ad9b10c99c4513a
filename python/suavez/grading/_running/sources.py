"""From files to programs: which files start one, and which go with them."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from posixpath import basename, commonpath, dirname, relpath

from suavez._core import decode_lossy
from suavez.grading._archives import (
    BadArchive,
    Bounds,
    belongs_to_a_tool,
    in_archive,
    in_folder,
    read_file,
)
from suavez.grading._errors import SetupError
from suavez.grading._memo import digest
from suavez.grading._running.languages import Language
from suavez.grading._running.notebooks import as_handed_in, is_export, notebook_sources

SOURCE_BYTES = 1 << 20
_NOTEBOOK_BYTES = 32 << 20
_ONE_WORK = Bounds(files=2000, megabytes=256)

Languages = Mapping[str, Language]
"""The known languages, by extension."""

# The " (1)" of "fila (1).c", or the "-2" of "fila-2.c".
_COPY_MARK = re.compile(r"( ?\(\d+\)|-\d+)(?=\.\w+$)")
# The end of "fila.c.txt".
_EXTENSION_AND_TXT = re.compile(r"(?i)(\.\w+)\.txt$")
_NOT_CODE = re.compile(
    r"""
      "(?:[^"\\\n]|\\.)*+"     # a string
    | '\\?.'                   # a character
    | //.*                     # a comment to the end of the line
    | /\*(?s:.*?)(?:\*/|\Z)    # a block comment, perhaps never closed
    """,
    re.VERBOSE,
)
_IMPORT_LINE = re.compile(
    r"""
    ^[ \t]*+
    (?: \#\s*include\s*"       # C and C++
      | import\b | from\b      # Python, Java and JavaScript
      | (?:pub[ ])?mod\b       # Rust
      | .*\brequire\(          # Node.js
    ).*
    """,
    re.VERBOSE | re.MULTILINE,
)
# A language's `defines` may match these, but no file takes them from another.
_NEVER_SHARED = {"main", "if", "for", "while", "switch", "catch"}


@dataclass(frozen=True, eq=False)
class Source:
    language: Language
    files: Mapping[str, bytes]
    """Each file's content, by path. The program starts in the first."""
    places: Mapping[str, str] = field(default_factory=dict)
    """Which file goes at each path among an exercise's own, where that is settled."""

    @cached_property
    def text(self) -> str:
        return "\n".join(map(decode_lossy, self.files.values()))

    @cached_property
    def digest(self) -> str:
        """It leaves out the name of a lone file, which has no bearing on the grade."""
        names = list(self.files) if len(self.files) > 1 else []
        return digest(self.language.name, [*names, *self.places], *self.files.values())


@dataclass(frozen=True, eq=False)
class FoundProgram:
    """A program among someone's files."""

    source: Source
    paths: tuple[str, ...]
    """The paths of its files as they were handed in. The program starts in the first."""
    is_part: bool
    """Whether it looks like a piece of another program rather than one of its own."""
    starts: bool = True
    """Whether it could run on its own, as a file with a `main` can."""


def extension(path: str) -> str:
    """In lower case. The extension of `midia.py.txt`, as Notepad saves it, is `.py`."""
    return PurePosixPath(path.lower().removesuffix(".txt")).suffix


def is_source(path: str, languages: Languages) -> bool:
    """Whether it is named as a program in a known language, a header or a notebook."""
    suffix = extension(path)
    is_header = any(suffix in language.headers for language in languages.values())
    return suffix in languages or is_header or suffix == ".ipynb"


def is_named_as_a_test(name: str) -> bool:
    """Whether pytest would collect a file of that name."""
    return name.endswith("_test.py") or (name.startswith("test_") and name.endswith(".py"))


def content_of(data: bytes) -> str:
    """A digest that is the same for a copy with other line ends or another encoding."""
    return digest(decode_lossy(data[:SOURCE_BYTES]).rstrip().splitlines())


def bare_code(text: str) -> str:
    """C-like code without its comments, strings and characters. The rest keeps its place."""
    return _NOT_CODE.sub(lambda found: re.sub(".", " ", found[0]), text)


def bytes_to_read(path: str) -> int:
    """Just enough to tell that such a file is too large. A notebook holds its pictures too."""
    return 1 + (_NOTEBOOK_BYTES if extension(path) == ".ipynb" else SOURCE_BYTES)


def sources_in(path: str, data: bytes, languages: Languages) -> dict[str, bytes]:
    """A file's sources: itself, or a notebook's code. A damaged notebook raises BadArchive."""
    if extension(path) != ".ipynb":
        return {path: data}
    return notebook_sources(path, data, lambda name: is_source(name, languages))


def source_of(file: Path, languages: Languages) -> Source:
    """The program that starts in `file`, with what it needs from its folder and those below."""
    if not is_source(file.name, languages):
        raise SetupError(f"{file}: the extension must be one of {', '.join(languages)}, .ipynb")
    try:
        own = sources_in(file.name, read_file(file, bytes_to_read(file.name)), languages)
    except BadArchive as error:
        raise SetupError(f"{file}: {error}") from None
    files = _with_neighbours(own, file.parent, languages) if own else {}
    starts = set(map(as_handed_in, own))
    programs = [program for program in programs_in(files, languages) if program.paths[0] in starts]
    if not programs:
        raise SetupError(f"{file}: there is no program in it")
    return min(programs, key=lambda program: program.is_part).source


def sources_below(folder: Path, languages: Languages) -> dict[str, bytes]:
    """The sources in a folder or a zip, but for those of tools and of their packages."""

    def is_skipped(inner: Path) -> bool:
        return belongs_to_a_tool(inner.name) or (inner / "pyvenv.cfg").exists()

    sources: dict[str, bytes] = {}
    try:
        is_packed = folder.is_file()
        files = (
            in_archive(folder.name, folder, _ONE_WORK)
            if is_packed
            else in_folder(folder, is_skipped)
        )
        for file in files:
            if file.read and is_source(file.path, languages) and "__MACOSX" not in file.parts:
                sources |= sources_in(file.path, file.read(bytes_to_read(file.path)), languages)
    except BadArchive as error:
        raise SetupError(f"{folder}: {error}") from None
    return without_exports(sources)


def without_exports(sources: Mapping[str, bytes]) -> dict[str, bytes]:
    """A notebook and its own export as Python are one program."""

    def stem(path: str) -> str:
        name = basename(original_name(as_handed_in(path))).rpartition(".")[0]
        return re.sub(r"\W", "_", name.lower())  # as Colab names an export

    notebooks = {stem(path): data for path, data in sources.items() if as_handed_in(path) != path}
    kept = {}
    for path, data in sources.items():
        notebook = notebooks.get(stem(path)) if extension(path) == ".py" else None
        if not notebook or ".ipynb" in path.lower() or not is_export(data, notebook):
            kept[path] = data
    return kept


def _with_neighbours(own: Mapping[str, bytes], top: Path, languages: Languages) -> dict[str, bytes]:
    """Of the folders below `top`, it goes only into those that the program's imports name."""
    files = dict(own)
    unread = [top]
    unnamed: list[Path] = []
    while unread:
        with suppress(OSError):  # what cannot be read is no part of it
            for item in sorted(unread.pop().iterdir()):
                if item.is_dir() and not item.is_symlink():
                    unnamed.append(item)
                elif is_source(item.name, languages) and item.suffix != ".ipynb" and item.is_file():
                    with suppress(OSError):
                        data = read_file(item, bytes_to_read(item.name))
                        files.setdefault(item.relative_to(top).as_posix(), data)
        if unnamed and not unread:
            imported = _imported_by(next(iter(own)), files, languages)
            unread = [folder for folder in unnamed if folder.name in imported]
            unnamed = [folder for folder in unnamed if folder.name not in imported]
    return files


def _imported_by(entry: str, files: Mapping[str, bytes], languages: Languages) -> set[str]:
    """The words of the import lines of the program that starts in `entry`."""
    parsed = {path: _ParsedFile(path, data, languages) for path, data in files.items()}
    start = parsed[entry]
    needed = _needed_by(start, list(parsed.values())) if start.language else []
    return start.imports.union(*(file.imports for file in needed))


def programs_in(files: Mapping[str, bytes], languages: Languages) -> list[FoundProgram]:
    """A program for each file in a known language, with the other files that it needs."""
    parsed = [_ParsedFile(path, data, languages) for path, data in files.items()]
    needs = {file: _needed_by(file, parsed) for file in parsed if file.language}
    needed_by_another = set().union(*needs.values())
    languages_with_a_start = {file.language for file in needs if file.starts}
    programs = []
    for file, needed in needs.items():
        assert file.language is not None
        paths = [file.path] + [other.path for other in needed]
        starts_elsewhere = not file.starts and file.language in languages_with_a_start
        program = FoundProgram(
            source=Source(file.language, _renamed({path: files[path] for path in paths})),
            paths=tuple(map(as_handed_in, paths)),
            is_part=file in needed_by_another or starts_elsewhere,
            starts=file.starts,
        )
        programs.append(program)
    return programs


def imported_files(
    entries: Iterable[str], files: Mapping[str, bytes], languages: Languages
) -> list[str]:
    """The paths of all that the programs which start in `entries` need."""
    parsed = {path: _ParsedFile(path, data, languages) for path, data in files.items()}
    others = list(parsed.values())
    return [file.path for entry in entries for file in _needed_by(parsed[entry], others)]


def _language(path: str, data: bytes, languages: Languages) -> Language | None:
    # `.C` means C++ on Unix, but on Windows it is C typed in capitals.
    cpp = languages.get(".cpp")
    if path.endswith(".C") and cpp and cpp.has_its_sign(decode_lossy(data)):
        return cpp
    return languages.get(extension(path))


class _ParsedFile:
    """What one source file, or header, offers to the others and asks of them."""

    def __init__(self, path: str, data: bytes, languages: Languages) -> None:
        language = _language(path, data, languages)
        text = decode_lossy(data)
        # Only headers, and languages with a `main`, are enough like C for `bare_code`.
        code = bare_code(text) if not language or language.entry else ""
        self.path = path
        self.language = language
        self.module = _module_name(path)
        self.starts = bool(language and re.search(language.entry, code))
        self.imports = _words(" ".join(_IMPORT_LINE.findall(text)))
        """Every word of its import lines, some of which may be modules."""
        self.words = _words(code)
        self.defines: set[str] = set()
        if language and language.defines:
            self.defines = set(re.findall(rf"\b{language.defines}", code)) - _NEVER_SHARED


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _module_name(path: str) -> str:
    """The last word of the name by which other files import it."""
    file = PurePosixPath(original_name(path))
    name = file.parent.name if file.stem == "__init__" else file.stem
    return re.split(r"\W", name)[-1]


def original_name(path: str) -> str:
    """The path without what saving or uploading the file again added to it."""
    return _COPY_MARK.sub("", _EXTENSION_AND_TXT.sub(r"\1", path))


def _needed_by(entry: _ParsedFile, files: list[_ParsedFile]) -> list[_ParsedFile]:
    """The other files of the program that starts in `entry`.

    They are those that it imports, at any depth, and those that define a name that it lacks.
    """
    candidates = [file for file in files if _can_join(file, entry)]
    modules = {file.module for file in candidates}
    chosen = [entry]
    unread = [entry]
    while unread:
        file = unread.pop(0)
        for module in sorted(file.imports & modules):
            namesakes = [other for other in candidates if other.module == module]
            imported = [other for other in _nearest(namesakes, to=file) if other not in chosen]
            chosen += imported
            unread += imported
        if not unread:
            # Every import has been followed. One more file may define a name that is lacking.
            used = set().union(*(one.words for one in chosen))
            lacking = used.difference(*(one.defines for one in chosen))
            definers = [other for other in candidates if other.defines & lacking]
            unread = _nearest(definers, to=entry)[:1]
            chosen += unread
    return chosen[1:]


def _can_join(file: _ParsedFile, entry: _ParsedFile) -> bool:
    """Whether `file` could be part of the program that starts in `entry`."""
    language = entry.language
    assert language is not None
    if extension(file.path) in language.headers:
        return True
    # In C and C++ two `main` functions cannot be linked. In Java, each class may have one.
    is_second_main = bool(language.headers) and file.starts
    return file.language is language and not is_second_main


def _nearest(files: list[_ParsedFile], to: _ParsedFile) -> list[_ParsedFile]:
    """The nearest headers and the nearest sources, which often lie in different folders."""

    def distance(file: _ParsedFile) -> int:
        way = relpath(dirname(file.path) or ".", dirname(to.path) or ".")
        return len(PurePosixPath(way).parts)

    def is_nearest(file: _ParsedFile) -> bool:
        same_kind = [other for other in files if other.language is file.language]
        return distance(file) == min(map(distance, same_kind))

    return [file for file in files if is_nearest(file)]


def _renamed(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """One program's files, under the paths that they know each other by."""
    all_code = b"\n".join(files.values())
    top = commonpath([dirname(path) for path in files])
    imports_through_top = rb"(from|import) +%s\." % re.escape(basename(top)).encode()
    if re.search(imports_through_top, all_code):
        top = dirname(top)
    originals = [original_name(path) for path in files]
    renamed = {}
    for (path, data), original in zip(files.items(), originals, strict=True):
        would_clash = originals.count(original) > 1
        is_known_as_it_is = PurePosixPath(path).name.encode() in all_code
        name = path if would_clash or is_known_as_it_is else original
        renamed[relpath(name, top or ".")] = data
    return renamed
