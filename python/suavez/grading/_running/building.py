"""From a source to a program, by whichever of its language's standards it compiles under."""

import os
import re
import shutil
import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from posixpath import dirname

from suavez._core import decode_lossy
from suavez.grading._errors import MachineFault
from suavez.grading._memo import digest
from suavez.grading._running.languages import SCRIPTS, Language, Probe
from suavez.grading._running.process import Limits, Outcome, check_room
from suavez.grading._running.programs import Program
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import SOURCE_BYTES, Source, extension, is_source

COMPILING = Limits(cpu=20, memory=2 << 30, file=256 << 20)
_SHIMS = Path(__file__).with_name("shims")
_COMMENTS = r"(?:\s|//[^\n]*\n|/\*.*?\*/)*+"
_NO_PROBE = Probe()


class CompileError(Exception):
    def __init__(self, outcome: Outcome, files: Mapping[str, bytes]) -> None:
        self.outcome, self.files = outcome, files


@dataclass(frozen=True)
class _Recipe:
    files: Mapping[str, bytes]
    """As saved for the compiler; the first is where the program starts."""
    units: Sequence[str]
    """Those that the compiler is given."""
    standard: str = ""
    options: Sequence[str] = ()
    is_lenient: bool = False


def build(runner: Runner, source: Source, *, lenient: bool = False) -> Program:
    """Raises CompileError, with the complaint about the reading that was most likely meant."""
    language, failures = source.language, list[tuple[int, CompileError]]()
    if language is SCRIPTS:
        return _follow(runner, source, _Recipe(source.files, ["run"]))
    if any(len(data) > SOURCE_BYTES for data in source.files.values()):
        raise CompileError(Outcome(b"", b"source file > 1 MiB", status=1), {})
    has_standards = any("{standard}" in word for word in language.compile)
    standards = language.standards if has_standards and language.standards else [""]
    for layout, standard in product(_layouts(runner, source), standards):
        recipe = replace(layout, standard=standard)
        fixes = [fix for fix in language.fixes if lenient or not fix.lenient]
        complaint = ""
        while True:
            try:
                return _follow(runner, source, recipe)
            except CompileError as error:
                if error.outcome.limit:
                    raise
                said = error.outcome.stderr.decode(errors="replace")
                if complaint and complaint not in said:
                    failures.pop()  # mended, so no longer what is wrong
                failures.append((len(recipe.units), error))
            if not (fix := next((fix for fix in fixes if re.search(fix.when, said)), None)):
                break
            fixes.remove(fix)
            complaint = next((line for line in said.splitlines() if re.search(fix.when, line)), "")
            options, is_lenient = [*recipe.options, *fix.add], recipe.is_lenient or fix.lenient
            recipe = replace(recipe, options=options, is_lenient=is_lenient)

    def unlikeliness(failure: tuple[int, CompileError]) -> tuple[int, bool, int]:
        units, said = failure[0], failure[1].outcome.stderr
        refuses_the_standard = not re.search(rb":\d|undefined reference", said)
        return -units, refuses_the_standard, said.count(b"error")

    raise min(failures, key=unlikeliness)[1]


def check_toolchain(runner: Runner, language: Language) -> None:
    """Raises MachineFault unless a program that does nothing builds and runs."""
    if language.empty_program is None:
        return
    source = Source(language, {"empty": language.empty_program.encode()})
    try:
        with build(runner, source) as program:
            outcome = program.run(b"", COMPILING)
    except CompileError as error:
        outcome = error.outcome
    if not outcome.succeeded:
        raise MachineFault(f"here even an empty {language.name} program {outcome.complaint}")


def _layouts(runner: Runner, source: Source) -> Iterator[_Recipe]:
    """The ways to save the files and hand them to the compiler, the plainest first."""
    language = source.language

    def saved(name: str, data: bytes, remove: str = language.remove) -> bytes:
        if len(source.files) > 1 and not is_source(name, runner.languages):
            return data
        # Line numbers stay as the student knows them.
        return re.sub(remove, lambda m: "\n" * m[0].count("\n"), decode_lossy(data)).encode()

    files = {name: saved(name, data) for name, data in source.files.items()}
    entry, *others = files
    if not others:
        for name in language.sources or [f"main.{language.extensions[0].lstrip('.')}"]:
            yield _Recipe({name: files[entry]}, [name])
        return
    # "./" keeps a name from being read as an option.
    yield _Recipe(files, [f"./{entry}"])
    units = [
        f"./{name}"
        for name in files
        if runner.languages.get(extension(name)) is language
        and not re.search(rf'include\s*"[^"]*{re.escape(Path(name).name)}"', source.text)
    ]
    if language.defines and len(units) > 1:
        yield _Recipe(files, units)
        if language.remove:
            # Another package sees only what is public.
            yield _Recipe(
                files | {name: saved(name, source.files[name], "") for name in others}, units
            )


def _follow(runner: Runner, source: Source, recipe: _Recipe, probe: Probe = _NO_PROBE) -> Program:
    language, folder = source.language, runner.new_folder()
    folders = {"program": folder, "shims": _SHIMS}
    try:
        for name, data in recipe.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
            (folder / name).chmod(0o755)  # it may be a script
        said = _compile(runner, source, recipe, probe, folders) if language.compile else b""
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    static = _unloadable_bytes(folder / "main")
    values = {"source": recipe.units[0], "main_class": _main_class(folder, source.text)}

    def run(
        input: bytes, limits: Limits, arguments: Sequence[str] = (), case: Path | None = None
    ) -> Outcome:
        if static:
            return Outcome(b"", limit="memory")
        heap = max(16, (limits.memory >> 20) - language.extra_memory)
        words = _filled(language.run, probe.run, recipe.units[:1], **values, memory=str(heap))
        shared = {"program": folder} | ({"shims": _SHIMS} if probe.run else {})
        shared |= {"case": case} if case else {}
        return runner.isolate(language, [*words, *arguments], input, limits, shared, ["case"])

    def probed(name: str) -> Program | None:
        chosen = language.probes.get(name)
        if not chosen or not re.search(chosen.when, source.text):
            return None
        try:
            return _follow(runner, source, recipe, chosen)
        except CompileError:
            return None

    return Program(run, language, recipe.files, said, recipe.is_lenient, probed, folder, static)


def _compile(
    runner: Runner, source: Source, recipe: _Recipe, probe: Probe, folders: dict[str, Path]
) -> bytes:
    """Returns the compiler's warnings."""
    language, options = source.language, [*recipe.options, *probe.compile]
    homes = {dirname(name) for name in recipe.files if extension(name) in language.headers}
    options += [f"-iquote./{home}" for home in sorted(homes)]

    def attempt(units: Sequence[str], *more: str, **others: Path) -> Outcome:
        values = {"source": recipe.units[0], "standard": recipe.standard}
        words = _filled(language.compile, [*options, *more], units, **values)
        return runner.isolate(language, words, b"", COMPILING, folders | others, ["program"])

    def precompile(made: Path) -> None:
        (made / "all.h").write_text(f"#include <{language.precompiled}>\n")
        if not attempt(["all.h"], "-xc++-header", program=made).succeeded:
            raise OSError("the header does not compile")
        (header := made / f"{language.precompiled}.gch").parent.mkdir(exist_ok=True)
        (made / "main").rename(header)

    outcome = None
    # Anything before the header could change what it means.
    opening = rf"{_COMMENTS}#\s*include\s*<{re.escape(language.precompiled)}>"
    if language.precompiled and "-include" not in options and re.match(opening, source.text, re.S):
        tools = [(tool, tool.stat().st_mtime_ns) for tool in sorted(language.tools.values())]
        flags = [option for option in options if not option.startswith("-iquote")]
        key = f"header-{digest(language.compile, flags, recipe.standard, tools)}"
        is_usual = recipe.standard in ["", *language.standards[:1]] and not recipe.options
        if is_usual and (cached := runner.cache.get_if_popular(key, precompile)):
            outcome = attempt(recipe.units, "-I{header}", header=cached)
    # Only a compilation without the cache may fail a program.
    if not outcome or not outcome.succeeded:
        failed_with_the_cache, outcome = bool(outcome), attempt(recipe.units)
        if failed_with_the_cache and outcome.succeeded:
            runner.cache.drop(key)
    if not outcome.succeeded:
        if b"No space left on device" in outcome.stderr:
            check_room(folders["program"], COMPILING.file)
        raise CompileError(outcome, recipe.files)
    return outcome.stderr


def _filled(
    command: Sequence[str], options: Sequence[str], units: Sequence[str], **values: str
) -> list[str]:
    """`command` with the options and the units in the place of the word `{source}`."""
    words: list[str] = []
    for word in command:
        filled = re.sub(r"\{(\w+)\}", lambda m: values.get(m[1], m[0]), word)
        words += [*options, *units] if word == "{source}" else [filled]
    return words


def _unloadable_bytes(executable: Path) -> int:
    """The size of its static arrays, if the system would kill it for them as it starts."""
    if executable.is_symlink() or not executable.is_file():
        return 0
    with executable.open("rb") as file:
        head = file.read(4096)
    if not head.startswith(b"\x7fELF\x02\x01") or len(head) < 4096:
        return 0
    start, step, count = struct.unpack_from("<32xQ14xHH", head)
    offsets = range(start, min(start + step * count, 4000), step or 1)
    size = sum(int(struct.unpack_from("<40xQ", head, offset)[0]) for offset in offsets)
    return size if size > os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") else 0


def _main_class(folder: Path, source: str) -> str:
    """The Java class to start, with its package: the public one, of those with a `main`."""
    public = re.findall(r"\bpublic\s+(?:final\s+)?class\s+(\w+)", source)

    def unlikeliness(file: Path) -> tuple[bool, ...]:
        # How a class file spells the method's name and its parameters.
        has_name, has_parameters = (
            mark in file.read_bytes() for mark in (b"\x01\x00\x04main", b"([Ljava/lang/String;)V")
        )
        return not has_name, not has_parameters, file.stem not in public, file.stem != "Main"

    files = [file for file in sorted(folder.rglob("*.class")) if not file.is_symlink()]
    best = min(files, key=unlikeliness, default=None)
    return ".".join(best.relative_to(folder).with_suffix("").parts) if best else "Main"
