"""A BOCA problem package as an exercise."""

import re
from dataclasses import replace
from pathlib import Path

from suavez.grading._errors import ExerciseFault
from suavez.grading._folders.files import ExerciseFolder, visible
from suavez.grading._memo import Memo
from suavez.grading._programs.formats.authors_programs import AuthorsProgram
from suavez.grading._programs.shrinking.text import TextShrinker
from suavez.grading._programs.spec import Case, CheckResult, Spec, Verdict, by_size
from suavez.grading._running.languages import SCRIPTS, Language
from suavez.grading._running.process import Limits, as_stated, with_allowance
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import Source

# Such as basename=sum or fullname="The Sum".
_INFO_LINE = re.compile(r'^\s*(\w+)\s*=\s*"?(.*?)"?\s*$', re.MULTILINE)
_SCRIPT_NAMES = {"cpp": ["cpp", "cc"], "python": ["py3", "py"], "python2": ["py2"]}
"""The scripts of any other language are named after its extension."""
_VERDICT_BY_EXIT: dict[int, Verdict] = {4: "AC", 5: "PE", 6: "WA"}
_SCRIPT_LIMITS = Limits(cpu=10, memory=1 << 30, output=256 << 20)
_GRADED_PARTS = "input", "output", "compare", "limits", "run", "compile"
# BOCA adds 10 to a program's failing exit status, and some scripts in run/ then clear it.
_CLEARS_THE_STATUS = re.compile(rb"-gt 10 \]\s*;?\s*then\s+ret=0\b")
# The part of a script in compile/ with which rbx builds the checker that compare/ calls.
_RBX_CHECKER = re.compile(rb"### START OF CHECKER COMPILATION.*### END OF CHECKER \w+", re.DOTALL)


def load(runner: Runner, folder: ExerciseFolder) -> Spec:
    root = folder.path
    settings = runner.settings
    info = dict(_INFO_LINE.findall(folder.text(root / "description/problem.info").decode()))
    if visible(root / "interactor"):
        raise folder.fault(root / "interactor", "interactive problems cannot be graded")
    cases = by_size(_case(folder, file) for file in _files_in(root / "input"))
    if not cases:
        raise folder.fault(root / "input", "there is no test here")
    compare_scripts = _Scripts(runner, folder, "compare", build=_checker_build(folder))
    run_scripts = {file.name: file.read_bytes() for file in _files_in(root / "run")}
    limit_scripts = _Scripts(runner, folder, "limits")
    limits_by_script: Memo[Limits] = Memo()

    def check(case: Case, output: bytes, language: Language | None) -> CheckResult:
        script = compare_scripts.for_language(language) or compare_scripts.fallback
        with script.case_folder(case, output) as shared:
            outcome = script.run(b"", ["{case}/output", "{case}/answer", "{case}/input"], shared)
        script.require_exit(outcome, _VERDICT_BY_EXIT)
        return CheckResult(_VERDICT_BY_EXIT[outcome.status], case.answer)

    def limits(language: Language | None) -> Limits:
        own_script = limit_scripts.for_language(language)
        script = own_script or limit_scripts.fallback
        stated = limits_by_script.get(script, lambda: _printed_limits(script))
        if not own_script:
            # These were set for another language.
            raised = with_allowance(settings, language, stated.cpu, stated.memory >> 20)
            stated = replace(raised, output=stated.output)
        return as_stated(settings, language, stated)

    def forgives_status(language: Language | None) -> bool:
        scripts = [run_scripts[name] for name in _script_names(language) if name in run_scripts]
        return bool(scripts and _CLEARS_THE_STATUS.search(scripts[0]))

    return Spec(
        name=folder.name,
        titles={"en": info.get("fullname") or folder.name},
        aliases=[info["basename"]] if info.get("basename") else [],
        fingerprint=folder.fingerprint(*(root / part for part in _GRADED_PARTS)),
        cases=lambda: cases,
        check=check,
        limits=limits,
        forgives_status=forgives_status,
        shrinker=TextShrinker(settings.seed),
    )


def _case(folder: ExerciseFolder, input: Path) -> Case:
    answer = folder.path / "output" / input.name
    if not answer.is_file():
        raise folder.fault(input, f"there is no output/{input.name}")
    return Case(folder.shown(input), input.read_bytes(), answer.read_bytes(), is_secret=True)


class _Scripts:
    """The scripts of `compare/` or of `limits/`, each named after its language."""

    def __init__(
        self, runner: Runner, folder: ExerciseFolder, kind: str, build: bytes = b""
    ) -> None:
        files = _files_in(folder.path / kind)
        if not files:
            raise folder.fault(folder.path / kind, "there is no script here")
        self._by_name = {file.name: _script(runner, folder, file, build) for file in files}
        self.fallback = self._by_name.get("c") or self._by_name[files[0].name]

    def for_language(self, language: Language | None) -> AuthorsProgram | None:
        for name in _script_names(language):
            if name in self._by_name:
                return self._by_name[name]
        return None


def _files_in(folder: Path) -> list[Path]:
    return [file for file in visible(folder) if file.is_file()]


def _script_names(language: Language | None) -> list[str]:
    if not language:
        return []
    extensions = [extension.lstrip(".") for extension in language.extensions]
    return _SCRIPT_NAMES.get(language.name, extensions)


def _checker_build(folder: ExerciseFolder) -> bytes:
    """The script that builds the checker of a package from rbx. It is empty for any other."""
    for file in _files_in(folder.path / "compile"):
        script = file.read_bytes()
        if b"### START OF INTERACTOR" in script:
            raise folder.fault(file, "interactive problems cannot be graded")
        part = _RBX_CHECKER.search(script)
        if b"rbx_boca" in script or (part and b'"../checker' in part[0]):
            raise folder.fault(file, "packages of this version of rbx cannot be graded")
        if part:
            return b"#!/bin/bash\n" + part[0]
    return b""


def _script(runner: Runner, folder: ExerciseFolder, file: Path, build: bytes) -> AuthorsProgram:
    files = {"run": file.read_bytes()}
    if build:
        files["build"] = build
    source = Source(SCRIPTS, files)
    return AuthorsProgram(runner, folder, file, lambda language: _SCRIPT_LIMITS, lambda *_: source)


def _printed_limits(script: AuthorsProgram) -> Limits:
    words = script.output(b"").split()
    try:
        numbers = [float(word) for word in words[:4]]
    except ValueError:
        numbers = []
    if len(numbers) < 4 or min(numbers) <= 0:
        raise ExerciseFault(f"{script.name} must print seconds, repetitions, MB and KB")
    seconds, repetitions, megabytes, kilobytes = numbers
    return Limits(
        cpu=seconds / repetitions, memory=int(megabytes) << 20, output=int(kilobytes) << 10
    )
