"""What the files of a Kattis problem package say."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from suavez._optional import needs
from suavez.grading._exercises.comparison import Tokens
from suavez.grading._exercises.exercise import Case
from suavez.grading._exercises.files import Home, files_below, visible

_VERSIONS = "legacy", "legacy-icpc", "2025-09", "2025-09-draft", "2023-07-draft", "2023-07"
_REFUSED = {
    "interactive": "interactive",
    "multi-pass": "multi-pass",
    "scoring": "scored",
    "score": "scored",
    "submit-answer": "submit-answer",
}


@dataclass(frozen=True)
class Options:
    """A case's flags."""

    output: list[str]
    input: Any = None
    """For every input validator, or by the name of each."""

    def for_validator(self, path: Path) -> list[str]:
        flags = self.input
        if isinstance(flags, dict):
            by_name = {flags["name"]: flags.get("flags")} if "name" in flags else flags
            flags = by_name.get(path.stem, by_name.get(path.name))
        return [] if path.suffix == ".ctd" else _words(flags)


class Package:
    def __init__(self, home: Home) -> None:
        self._home, folder = home, home.folder
        self._file, self._constants = folder / "problem.yaml", dict[str, Any]()
        self._keys = keys = self._yaml(self._file)
        version = str(keys.get("problem_format_version", "legacy"))
        if version not in _VERSIONS:
            raise home.fault(self._file, f"format {version} is not known; legacy and 2025-09 are")
        self.is_legacy = version.startswith("legacy")
        validation = _words(keys.get("validation"))
        for kind in [*_words(keys.get("type")), *validation]:
            if kind in _REFUSED:
                raise home.fault(self._file, f"{_REFUSED[kind]} problems cannot be graded")
        if any(files_below(folder / "include")):
            raise home.fault(folder / "include", "problems with included code cannot be graded")
        self._constants = self._table(keys, "constants")
        self._limits = self._table(keys, "limits")
        self._limits |= self._table(self._limits, "time_multipliers")
        legacy_multiplier, multiplier = ("time_multiplier", 5), ("ac_to_time_limit", 2)
        self.multiplier = self.limit(*legacy_multiplier if self.is_legacy else multiplier)
        self.options = Options(_words(keys.get("validator_flags")))

        inputs = folder / "input_validators", folder / "input_format_validators"
        self.input_validators = [p for place in inputs for p in _programs(place)]
        outputs = folder / ("output_validators" if self.is_legacy else "output_validator")
        if not self.is_legacy:
            self.output_validators = [outputs] if visible(outputs) else []
        else:
            self.output_validators = _programs(outputs) if "custom" in validation else []
            if "custom" in validation and not self.output_validators:
                raise home.fault(outputs, "validation is custom, but there is no program here")
        self.parts = [self._file, folder / "data", folder / "submissions", outputs, *inputs]
        unread = folder / "submissions/submissions.yaml"
        self.warnings = [f"{home.named(unread)} is not read; labels are the folders' names"]
        self.warnings *= unread.exists()
        names = keys.get("name") or home.name
        names = names if isinstance(names, dict) else {"en": names}
        english = str(names.get("en", next(iter(names.values()))))
        self.titles = {"en": english, "pt": str(names.get("pt", names.get("pt-BR", english)))}

    def limit(self, key: str, default: float) -> float:
        value = self._limits.get(key)
        if value is not None and not (type(value) in (int, float) and 0 < value < 1e7):
            raise self._home.fault(self._file, f"the limit {key} must be a number above 0")
        return float(value or default)

    def with_constants(self, data: bytes) -> bytes:
        def value(mention: re.Match[bytes]) -> bytes:
            found = self._constants.get(mention[1].decode())
            forms = found if isinstance(found, dict) else {"value": found}
            chosen = forms.get((mention[2] or b"value").decode())
            return mention[0] if chosen is None else str(chosen).encode()

        return re.sub(rb"\{\{(\w+)(?:\.(\w+))?\}\}", value, data) if self._constants else data

    def cases(self, *, has_checker: bool) -> list[Case]:
        data = self._home.folder / "data"
        keys = self._group(data)
        found = [c for part in ("sample", "secret") for c in self._cases(data / part, keys)]
        if not found:
            raise self._home.fault(data, "there is no NAME.in in sample or secret")
        for case in [] if has_checker else found:
            try:
                Tokens.from_flags(case.options.output)
            except ValueError as error:
                raise self._home.fault(self._file, f"for {case.name}, {error}") from None
        return found

    def _cases(self, folder: Path, inherited: dict[str, Any]) -> Iterator[Case]:
        home, group = self._home, inherited | self._group(folder)
        for path in visible(folder):
            if path.suffix == ".files":
                raise home.fault(path, "problems whose cases bring files cannot be graded")
            if path.is_dir():
                yield from self._cases(path, group)
            elif path.suffix == ".in":
                keys = group | ({} if self.is_legacy else self._yaml(path.with_suffix(".yaml")))
                if keys.get("args"):
                    raise home.fault(path, "problems that pass arguments cannot be graded")
                if not (answer := path.with_suffix(".ans")).is_file():
                    raise home.fault(path, f"there is no {answer.name} beside it")
                hint = path.with_suffix(".hint")
                said = home.text(hint).decode() if hint.is_file() else keys.get("hint") or ""
                yield Case(
                    home.named(path),
                    path.read_bytes(),
                    answer.read_bytes(),
                    is_sample=path.is_relative_to(home.folder / "data/sample"),
                    hint=str(said).strip(),
                    options=self._options(keys),
                )

    def _options(self, keys: dict[str, Any]) -> Options:
        suffix = "flags" if self.is_legacy else "args"
        output = keys.get(f"output_validator_{suffix}")
        flags = _words(output.get("flags") if isinstance(output, dict) else output)
        return Options(self.options.output + flags, keys.get(f"input_validator_{suffix}"))

    def _group(self, folder: Path) -> dict[str, Any]:
        file = folder / ("testdata.yaml" if self.is_legacy else "test_group.yaml")
        keys = self._yaml(file)
        if keys.get("grading") == "custom" or keys.keys() & {"max_score", "score_aggregation"}:
            raise self._home.fault(file, "problems with scored groups cannot be graded")
        return keys

    def _yaml(self, file: Path) -> dict[str, Any]:
        if not file.is_file():
            return {}
        with needs("grading"):
            import yaml

        try:
            keys = yaml.safe_load(self.with_constants(self._home.text(file))) or {}
        except (yaml.YAMLError, ValueError) as error:
            raise self._home.fault(file, error) from None
        if not isinstance(keys, dict):
            raise self._home.fault(file, "expected lines such as `key: value`")
        return keys

    def _table(self, keys: dict[str, Any], name: str) -> dict[str, Any]:
        if not isinstance(table := keys.get(name) or {}, dict):
            raise self._home.fault(self._file, f"{name} must hold keys and their values")
        return table


def _programs(folder: Path) -> list[Path]:
    return [path for path in visible(folder) if path.suffix not in (".h", ".hpp", ".md", ".txt")]


def _words(value: object) -> list[str]:
    return [str(word) for word in value] if isinstance(value, list) else str(value or "").split()
