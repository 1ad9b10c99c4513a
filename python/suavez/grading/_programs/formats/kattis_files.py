"""What the files of a Kattis problem package say."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from suavez._optional import needs
from suavez.grading._folders.files import HEADERS, ExerciseFolder, files_below, visible
from suavez.grading._programs.comparison import TokenComparison
from suavez.grading._programs.spec import Case

_Keys = dict[str, Any]
"""What a YAML file holds."""

_VERSIONS = "legacy", "legacy-icpc", "2025-09", "2025-09-draft", "2023-07-draft", "2023-07"
_REFUSED_TYPES = {
    "interactive": "interactive",
    "multi-pass": "multi-pass",
    "scoring": "scored",
    "score": "scored",
    "submit-answer": "submit-answer",
}
_INPUT_VALIDATOR_FOLDERS = "input_validators", "input_format_validators"
_GRADED_PARTS = (
    "problem.yaml", ".timelimit", "domjudge-problem.ini",
    "data", "submissions", "output_validator", "output_validators",
)  # fmt: skip
_GROUP_FILES = "testdata.yaml", "test_group.yaml"
_SCORING_KEYS = {"max_score", "score_aggregation", "scoring"}
_NOT_PROGRAMS = *HEADERS, ".md", ".txt"
# Such as timelimit = '2.5', in domjudge-problem.ini.
_INI_TIME_LIMIT = re.compile(r"""(?m)^\s*timelimit\s*=\s*['"]?([^'"\s]*)""")
_LIMITS_ARE_BELOW = 1e7
# Such as {{most}} or {{most.tex}}.
_CONSTANT = re.compile(rb"\{\{(?P<name>\w+)(?:\.(?P<form>\w+))?\}\}")


@dataclass(frozen=True)
class Flags:
    """The arguments that the validators get for one case."""

    for_output: list[str]
    for_input: Any = None
    """They are for every input validator, or in a table by the name of each."""

    def for_input_validator(self, path: Path) -> list[str]:
        if path.suffix == ".ctd":
            return []
        if not isinstance(self.for_input, dict):
            return _words(self.for_input)
        by_name = self.for_input
        if "name" in by_name:  # the legacy form, which names one validator
            by_name = {by_name["name"]: by_name.get("flags")}
        return _words(by_name.get(path.stem, by_name.get(path.name)))


class Package:
    """Raises SetupError for a package that is broken, or of a kind that cannot be graded."""

    def __init__(self, folder: ExerciseFolder) -> None:
        self._folder = folder
        self._file = folder.path / "problem.yaml"
        self._constants: _Keys = {}  # problem.yaml itself is read with none
        keys = self._read_yaml(self._file)
        self.is_legacy = self._version(keys).startswith("legacy")
        self._refuse_other_kinds(keys)
        self._constants = self._table(keys, "constants")

        self._limits = self._table(keys, "limits")
        self._limits |= self._table(self._limits, "time_multipliers")
        if self.is_legacy:
            self.time_multiplier = self.limit("time_multiplier", default=5)
        else:
            self.time_multiplier = self.limit("ac_to_time_limit", default=2)
        self.time_limit = self.limit("time_limit", default=0) or self._time_limit_beside()
        """It is 0 if the package states none."""

        self.flags = Flags(for_output=_words(keys.get("validator_flags")))
        input_folders = [folder.path / name for name in _INPUT_VALIDATOR_FOLDERS]
        self.input_validators: list[Path] = []
        for place in input_folders:
            self.input_validators += _programs_in(place)
        self.output_validators = self._output_validators(keys)

        self.graded_parts = [*input_folders, *(folder.path / name for name in _GRADED_PARTS)]
        """The files and folders that a grade may depend on."""
        self.titles = _titles(keys.get("name") or folder.name)
        self.warnings = []
        labels = folder.path / "submissions/submissions.yaml"
        if labels.exists():
            warning = f"{folder.shown(labels)} is not read; labels are the folders' names"
            self.warnings.append(warning)

    def limit(self, key: str, *, default: float) -> float:
        value = self._limits.get(key)
        if value is None:
            return float(default)
        if type(value) not in (int, float) or not 0 < value < _LIMITS_ARE_BELOW:
            raise self._folder.fault(self._file, f"the limit {key} must be a number above 0")
        return float(value)

    def with_constants(self, data: bytes) -> bytes:
        """The text with the package's constants filled in. An unknown one stays as it is."""

        def filled(mention: re.Match[bytes]) -> bytes:
            constant = self._constants.get(mention["name"].decode())
            forms = constant if isinstance(constant, dict) else {"value": constant}
            value = forms.get((mention["form"] or b"value").decode())
            return mention[0] if value is None else str(value).encode()

        return _CONSTANT.sub(filled, data) if self._constants else data

    def cases(self) -> list[Case]:
        data = self._folder.path / "data"
        keys = self._group_keys(data)
        cases = [*self._cases_in(data / "sample", keys), *self._cases_in(data / "secret", keys)]
        if not cases:
            raise self._folder.fault(data, "there is no NAME.in in sample or secret")
        if not self.output_validators:
            for case in cases:
                self._check_comparison_flags(case)
        return cases

    def _version(self, keys: _Keys) -> str:
        version = str(keys.get("problem_format_version", "legacy"))
        if version not in _VERSIONS:
            cause = f"format {version} is not known; legacy and 2025-09 are"
            raise self._folder.fault(self._file, cause)
        return version

    def _refuse_other_kinds(self, keys: _Keys) -> None:
        for kind in _words(keys.get("type")) + _words(keys.get("validation")):
            if kind in _REFUSED_TYPES:
                cause = f"{_REFUSED_TYPES[kind]} problems cannot be graded"
                raise self._folder.fault(self._file, cause)
        included = self._folder.path / "include"
        if any(files_below(included)):
            raise self._folder.fault(included, "problems with included code cannot be graded")

    def _time_limit_beside(self) -> float:
        """The time limit in one of the files that DOMjudge reads, or else 0."""
        for name, pattern in (".timelimit", r"\S+"), ("domjudge-problem.ini", _INI_TIME_LIMIT):
            file = self._folder.path / name
            if file.is_file() and (stated := re.findall(pattern, self._folder.text(file).decode())):
                if not re.fullmatch(r"\d{1,6}(\.\d*)?|\.\d+", stated[0]) or float(stated[0]) == 0:
                    raise self._folder.fault(file, "the time limit must be a number above 0")
                return float(stated[0])
        return 0

    def _output_validators(self, keys: _Keys) -> list[Path]:
        """Packages between the two formats mix their names, so either folder is read."""
        is_custom = "custom" in _words(keys.get("validation"))
        if self.is_legacy and not is_custom:
            return []
        one_program = self._folder.path / "output_validator"
        if visible(one_program):
            return [one_program]
        place = self._folder.path / "output_validators"
        programs = _programs_in(place)
        if is_custom and not programs:
            raise self._folder.fault(place, "validation is custom, but there is no program here")
        return programs

    def _check_comparison_flags(self, case: Case) -> None:
        try:
            TokenComparison.from_flags(case.options.for_output)
        except ValueError as error:
            raise self._folder.fault(self._file, f"for {case.name}, {error}") from None

    def _cases_in(self, group: Path, inherited: _Keys) -> Iterator[Case]:
        keys = inherited | self._group_keys(group)
        for path in visible(group):
            if path.suffix == ".files":
                raise self._folder.fault(path, "problems whose cases bring files cannot be graded")
            if path.is_dir():
                yield from self._cases_in(path, keys)
            elif path.suffix == ".in":
                yield self._case(path, keys)

    def _case(self, input: Path, group_keys: _Keys) -> Case:
        folder = self._folder
        keys = group_keys
        if not self.is_legacy:
            keys = group_keys | self._test_keys(input.with_suffix(".yaml"))
        if keys.get("args"):
            raise folder.fault(input, "problems that pass arguments cannot be graded")
        answer = input.with_suffix(".ans")
        if not answer.is_file():
            raise folder.fault(input, f"there is no {answer.name} beside it")
        hint_file = input.with_suffix(".hint")
        hint = folder.text(hint_file).decode() if hint_file.is_file() else keys.get("hint")
        return Case(
            folder.shown(input),
            input.read_bytes(),
            answer.read_bytes(),
            is_sample=input.is_relative_to(folder.path / "data/sample"),
            is_secret=input.is_relative_to(folder.path / "data/secret"),
            hint=str(hint or "").strip(),
            options=self._case_flags(keys),
        )

    def _case_flags(self, keys: _Keys) -> Flags:
        for_output = keys.get("output_validator_args")
        if isinstance(for_output, dict):
            for_output = for_output.get("flags")
        return Flags(
            for_output=self.flags.for_output + _words(for_output),
            for_input=keys.get("input_validator_args"),
        )

    def _group_keys(self, group: Path) -> _Keys:
        keys: _Keys = {}
        for name in _GROUP_FILES:
            keys |= self._test_keys(group / name)
        return keys

    def _test_keys(self, file: Path) -> _Keys:
        """What the file says of a group or a case, under the names of the newest format."""
        keys = self._read_yaml(file)
        if keys.get("grading") == "custom" or _SCORING_KEYS.intersection(keys):
            raise self._folder.fault(file, "problems with scored groups cannot be graded")
        return {str(key).replace("validator_flags", "validator_args"): keys[key] for key in keys}

    def _read_yaml(self, file: Path) -> _Keys:
        if not file.is_file():
            return {}
        with needs("grading"):
            import yaml

        try:
            keys = yaml.safe_load(self.with_constants(self._folder.text(file))) or {}
        except (yaml.YAMLError, ValueError) as error:
            raise self._folder.fault(file, error) from None
        if not isinstance(keys, dict):
            raise self._folder.fault(file, "expected lines such as `key: value`")
        return keys

    def _table(self, keys: _Keys, name: str) -> _Keys:
        table = keys.get(name) or {}
        if not isinstance(table, dict):
            raise self._folder.fault(self._file, f"{name} must hold keys and their values")
        return table


def _titles(name: object) -> dict[str, str]:
    """`name` is one text, or a table of them by human language."""
    if not isinstance(name, dict):
        return {"en": str(name)}
    first = next(iter(name.values()))
    english = name.get("en", first)
    portuguese = name.get("pt", name.get("pt-BR", english))
    return {"en": str(english), "pt": str(portuguese)}


def _programs_in(folder: Path) -> list[Path]:
    return [path for path in visible(folder) if path.suffix not in _NOT_PROGRAMS]


def _words(value: object) -> list[str]:
    """A YAML value that is a list of words, or one text with spaces between them."""
    if isinstance(value, list):
        return [str(word) for word in value]
    return str(value or "").split()
