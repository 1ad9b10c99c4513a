"""A BOCA problem package as an exercise."""

import re
from dataclasses import replace
from pathlib import Path

from suavez.grading._errors import ExerciseFault
from suavez.grading._exercises.exercise import (
    Case,
    Exercise,
    Ruling,
    Verdict,
    allowed,
    as_stated,
    by_size,
)
from suavez.grading._exercises.files import Home, visible
from suavez.grading._exercises.helpers import Helper
from suavez.grading._memo import Memo
from suavez.grading._running.languages import SCRIPTS, Language
from suavez.grading._running.process import Limits
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import Source

_SCRIPT_NAMES = {"cpp": ["cpp", "cc"], "python": ["py3", "py"], "python2": ["py2"]}
_VERDICTS: dict[int, Verdict] = {4: "AC", 5: "PE", 6: "WA"}
_FOR_SCRIPTS = Limits(10, 1 << 30, 256 << 20)


def load(runner: Runner, home: Home) -> Exercise:
    folder, settings = home.folder, runner.settings
    text = home.text(folder / "description/problem.info").decode()
    info = dict(re.findall(r'(?m)^\s*(\w+)\s*=\s*"?(.*?)"?\s*$', text))
    if visible(folder / "interactor"):
        raise home.fault(folder / "interactor", "interactive problems cannot be graded")
    cases = by_size(_case(home, file) for file in visible(folder / "input") if file.is_file())
    if not cases:
        raise home.fault(folder / "input", "there is no test here")
    comparers, limiters = (_scripts(runner, home, kind) for kind in ("compare", "limits"))
    stated: Memo[Limits] = Memo()

    def check(case: Case, output: bytes, language: Language | None) -> Ruling:
        script = _for(language, comparers) or _fallback(comparers)
        with script.case_folder(case, output) as shared:
            outcome = script.run(b"", ["{case}/output", "{case}/answer", "{case}/input"], shared)
        return Ruling(_VERDICTS[script.expect(outcome, _VERDICTS).status], case.answer)

    def limits(language: Language | None) -> Limits:
        script = (own := _for(language, limiters)) or _fallback(limiters)
        found = stated.get(script, lambda: _limits(script))
        if not own:
            ours = allowed(settings, language, found.cpu, found.memory >> 20)
            found = replace(ours, output=found.output)
        return as_stated(settings, language, found)

    title = info.get("fullname") or home.name
    return Exercise(
        name=home.name,
        titles={"en": title},
        aliases=[info["basename"]] if info.get("basename") else [],
        fingerprint=home.fingerprint(
            *(folder / p for p in ("input", "output", "compare", "limits"))
        ),
        cases=lambda: cases,
        check=check,
        limits=limits,
    )


def _case(home: Home, file: Path) -> Case:
    if not (answer := home.folder / "output" / file.name).is_file():
        raise home.fault(file, f"there is no output/{file.name}")
    return Case(home.named(file), file.read_bytes(), answer.read_bytes())


def _scripts(runner: Runner, home: Home, kind: str) -> dict[str, Helper]:
    def script(file: Path) -> Helper:
        source = Source(SCRIPTS, {"run": file.read_bytes()})
        return Helper(runner, home.named(file), lambda: source, lambda _: _FOR_SCRIPTS)

    if not (files := [file for file in visible(home.folder / kind) if file.is_file()]):
        raise home.fault(home.folder / kind, "there is no script here")
    return {file.name: script(file) for file in files}


def _for(language: Language | None, scripts: dict[str, Helper]) -> Helper | None:
    if not language:
        return None
    extensions = [extension.lstrip(".") for extension in language.extensions]
    names = _SCRIPT_NAMES.get(language.name, extensions)
    return next((scripts[name] for name in names if name in scripts), None)


def _fallback(scripts: dict[str, Helper]) -> Helper:
    return scripts.get("c") or next(iter(scripts.values()))


def _limits(script: Helper) -> Limits:
    printed = script.output(b"")
    try:
        seconds, repetitions, megabytes, kilobytes = numbers = [*map(float, printed.split()[:4])]
        if min(numbers) <= 0:
            raise ValueError
    except ValueError:
        raise ExerciseFault(f"{script.name} must print seconds, repetitions, MB and KB") from None
    return Limits(seconds / repetitions, int(megabytes) << 20, int(kilobytes) << 10)
