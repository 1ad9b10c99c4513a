"""What one student handed in: programs, and whatever might be one but cannot be read."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

from suavez._core import decode_lossy
from suavez.grading._archives import BadArchive, File
from suavez.grading._classroom.intake.pasted import is_page, pasted_code
from suavez.grading._classroom.intake.zips import UnopenedZip, Unpacker
from suavez.grading._errors import described
from suavez.grading._messages import Message
from suavez.grading._running.notebooks import as_handed_in
from suavez.grading._running.sources import (
    SOURCE_BYTES,
    FoundProgram,
    Languages,
    bytes_to_read,
    content_of,
    extension,
    is_named_as_a_test,
    is_source,
    programs_in,
    sources_in,
    without_exports,
)

_MOST_SOURCES = 500
_MOST_SOURCE_MEGABYTES = 64
_MOST_BYTES_TO_SEARCH_FOR_CODE = 1 << 16

_OTHER_ARCHIVES = {".rar", ".7z", ".gz", ".bz2", ".xz", ".jar"}
_OTHER_LANGUAGES = {
    ".cs", ".go", ".kt", ".pas", ".pp", ".rb", ".php", ".hs", ".scala", ".swift", ".ts", ".lua",
    ".r", ".jl", ".m", ".pl", ".dart", ".ml", ".lisp", ".rkt", ".f90", ".vb", ".alg", ".por",
    ".pyw", ".asm",
}  # fmt: skip
_DOCUMENTS = {
    ".pdf", ".doc", ".docx", ".odt", ".rtf", ".html", ".png", ".jpg", ".jpeg", ".exe", ".class",
}  # fmt: skip
_SIGN_OF_CODE = re.compile(rb"#\s*include\s*<|\b(main|print|input|console\.log) ?\(")
_TEST_IMPORT = re.compile(r"^(import|from) (pytest|unittest)\b", re.MULTILINE)
_TEST = re.compile(r"^\s*def test", re.MULTILINE)
_READS = re.compile(r"\binput\(|\bstdin\b")
_OTHER_THAN_A_TEST = re.compile(r"^(def|class) (?!\w*[tT]est|pytest_)", re.MULTILINE)


class Doubt(NamedTuple):
    """A file that may hold a solution. It gives an exercise no score, rather than a zero."""

    path: str
    kind: str
    """A key of [doubt] in messages.toml."""
    cause: str | Message = ""


@dataclass(frozen=True, kw_only=True)
class Submission:
    programs: Sequence[FoundProgram] = ()
    sources: Mapping[str, bytes] = field(default_factory=dict)
    contents: Mapping[str, str] = field(default_factory=dict)
    """The `content_of` each source, and of each other file that is small."""
    doubts: Sequence[Doubt] = ()
    paths: Sequence[str] = ()
    """The path of every file, including those inside zips."""
    other_paths: Sequence[str] = ()
    """The paths of the files that could be read, but are not source code."""


def read_submission(files: Iterable[File], languages: Languages) -> Submission:
    reader = _Reader(languages)
    for file in Unpacker().flattened(files):
        try:
            reader.add(file)
        except BadArchive as fault:
            return Submission(doubts=[_unread(file.path, fault)], paths=[*reader.paths, file.path])
    return reader.submission()


class _Reader:
    """Sorts a student's files, one by one, into sources, doubts and the rest."""

    def __init__(self, languages: Languages) -> None:
        self.paths: list[str] = []
        self._languages = languages
        self._sources: dict[str, bytes] = {}
        self._contents: dict[str, str] = {}
        self._source_bytes = 0
        self._doubts: list[Doubt] = []
        self._other_paths: list[str] = []
        self._unopened_zips: list[str] = []
        self._pasted: dict[str, dict[str, bytes]] = {}
        """The code in each page that has any."""

    def add(self, file: File | UnopenedZip) -> None:
        if isinstance(file, UnopenedZip):
            self._unopened_zips.append(file.path)
            self._doubts.append(_unread(file.path, file.error))
        elif not file.read or file.parts[-1].startswith("."):
            self.paths.append(file.path)
        elif is_source(file.path, self._languages):
            self._add_source(file)
        else:
            self._add_other(file)

    def submission(self) -> Submission:
        texts = {path: decode_lossy(data) for path, data in self._sources.items() if "test" in path}
        tests = {path: code for path, code in texts.items() if _is_a_test(path, code)}
        sources = {path: code for path, code in self._sources.items() if path not in tests}
        exports = sources.keys() - without_exports(sources).keys()
        sources = without_exports(sources)
        found = programs_in(sources, self._languages)
        programs = [program for program in found if not _is_set_up(program)]
        doubts = list(self._doubts)
        paths = [path for path in self.paths if path not in exports] + self._unopened_zips
        # Beside a file, what is typed in the page is more often a remark than a solution.
        for page, code in self._pasted.items():
            if programs:
                doubts.append(Doubt(page, "format"))
            else:
                programs = programs_in(code, self._languages)
                paths.remove(page)
                paths += code
        if not programs:
            # With no program, the work may be in a PDF, a photograph or a lone header.
            suspects = [path for path in self._other_paths if is_a_document(path)]
            suspects += [path for path in self._sources if not path.endswith(".py")]
            doubts += [Doubt(path, "format") for path in suspects]
            mixed = [path for path, code in tests.items() if _OTHER_THAN_A_TEST.search(code)]
            doubts += [Doubt(path, "tests") for path in mixed if "conftest" not in path]
        return Submission(
            programs=programs,
            sources={path: code for path, code in self._sources.items() if path not in exports},
            contents=self._contents,
            doubts=doubts,
            paths=paths,
            other_paths=self._other_paths,
        )

    def _add_source(self, file: File) -> None:
        assert file.read is not None
        try:
            sources = sources_in(file.path, file.read(bytes_to_read(file.path)), self._languages)
        except (OSError, BadArchive) as error:
            self.paths.append(file.path)
            self._doubts.append(_unread(file.path, error))
            return
        self._source_bytes += sum(len(source) for source in sources.values())
        if len(self._sources) >= _MOST_SOURCES or self._source_bytes > _MOST_SOURCE_MEGABYTES << 20:
            raise BadArchive("sources", files=_MOST_SOURCES, megabytes=_MOST_SOURCE_MEGABYTES)
        for wanted_path, source in sources.items():
            path = self._free_path(wanted_path, source)
            self._sources[path] = source
            self._contents[path] = content_of(source)
            self.paths.append(as_handed_in(path))

    def _free_path(self, path: str, source: bytes) -> str:
        """Canvas allows two different files of one name. The second goes in a made-up folder."""
        while path in self._sources and self._sources[path] != source:
            path = f"_/{path}"
        return path

    def _add_other(self, file: File) -> None:
        self.paths.append(file.path)
        self._other_paths.append(file.path)
        try:
            if file.read and file.size < _MOST_BYTES_TO_SEARCH_FOR_CODE:
                self._contents[file.path] = content_of(file.read())
            if is_page(file.path) and file.read and file.size <= SOURCE_BYTES:
                if code := pasted_code(file.path, file.read(), self._languages):
                    self._pasted[file.path] = code
            elif _may_hold_code(file):
                self._doubts.append(Doubt(file.path, "format"))
        except (OSError, BadArchive) as error:
            self._doubts.append(_unread(file.path, error))


def is_a_document(path: str) -> bool:
    return extension(path) in _DOCUMENTS


def _may_hold_code(file: File) -> bool:
    assert file.read is not None
    kind = extension(file.path)
    if kind in _OTHER_ARCHIVES or kind in _OTHER_LANGUAGES:
        return True
    if kind in _DOCUMENTS or kind == ".md" or file.size >= _MOST_BYTES_TO_SEARCH_FOR_CODE:
        return False
    # A file that could not even be listed has size 0, and reading it raises the reason.
    data = file.read()
    is_text = b"\0" not in data
    return is_text and bool(_SIGN_OF_CODE.search(data))


def _is_a_test(path: str, source: str) -> bool:
    name = PurePosixPath(path).name
    if name == "conftest.py":
        return True
    if "test" in name and _TEST_IMPORT.search(source):
        return True
    return is_named_as_a_test(name) and bool(_TEST.search(source)) and not _READS.search(source)


def _is_set_up(program: FoundProgram) -> bool:
    return PurePosixPath(program.paths[0]).name in ("setup.py", "__init__.py")


def _unread(path: str, error: OSError | BadArchive) -> Doubt:
    if isinstance(error, BadArchive):
        return Doubt(path, "archive", error.message)
    return Doubt(path, "unreadable", described(error))
