"""The installed packages that a suite may import, with all that they need."""

import re
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from suavez._optional import needs
from suavez.grading._errors import SetupError

_OLDEST_PYTEST = 9
# The session sets Hypothesis up itself, and the plugin of suavez would only grade.
_UNWANTED_PLUGINS = "hypothesis", "suavez"
_NEVER_BY_DEFAULT = "suavez", "otter"
"""The first has the answers. The second would run tests of its own."""
_IMPORTED = re.compile(r"(?m)^[ \t]*(?:from +(\w+)|import +([\w., ]+))")
_SLOW_TO_IMPORT = {
    "numpy": ["numpy.random", "numpy.testing"],
    "pandas": ["pandas"],
    "matplotlib": ["matplotlib.pyplot", "matplotlib.backends.backend_agg"],
    "scipy": ["scipy.stats"],
    "seaborn": ["seaborn"],
    "sklearn": ["sklearn"],
    "sympy": ["sympy"],
    "datascience": ["datascience"],
    "IPython": ["IPython"],
}


class Packages(NamedTuple):
    paths: tuple[Path, ...]
    """The packages' top-level files and folders."""
    versions: list[tuple[str, str]]
    plugins: list[str]
    """The modules of their plugins for pytest."""


def is_foreign(module: str) -> bool:
    top = module.partition(".")[0]
    return top in sys.stdlib_module_names or is_installed(top) or _is_a_distribution(top)


@cache
def is_installed(module: str) -> bool:
    """Whether it is a package that students may have without its being listed."""
    if module in sys.stdlib_module_names or module in _NEVER_BY_DEFAULT:
        return False
    try:
        spec = find_spec(module)
    except (ImportError, ValueError):
        return False
    places = [spec.origin or "", *(spec.submodule_search_locations or ())] if spec else []
    # One that lies elsewhere is being worked on, and may be the teacher's solution.
    return any("-packages" in place for place in places)


def imported_in(text: str) -> set[str]:
    """The top modules that a source imports, though it may not parse."""
    modules = set()
    for origin, listed in _IMPORTED.findall(text):
        modules.update(re.findall(r"(?:^|,) *(\w+)", origin or listed))
    # pandas draws with it.
    return modules | {"matplotlib"} if re.search(r"\.(plot|hist|boxplot)\b", text) else modules


def to_preload(modules: Iterable[str]) -> list[str]:
    """What is best imported once, ahead of all the students."""
    return [slow for module in sorted(modules) for slow in _SLOW_TO_IMPORT.get(module, ())]


def installed_among(requirements: Iterable[str]) -> list[str]:
    names = [re.split(r"[^\w.-]", line.strip())[0] for line in requirements]
    names = [name for name in names if name and not name.startswith(("-", *_NEVER_BY_DEFAULT))]
    return [name for name in names if _is_a_distribution(name)]


@cache
def _is_a_distribution(name: str) -> bool:
    return any(metadata.distributions(name=name))


@cache
def _providers() -> Mapping[str, list[str]]:
    return metadata.packages_distributions()


def packages_called(names: Iterable[str], tests: Path) -> Packages:
    """What `tests` need. Each name is the one that installs a package, or that imports it."""
    if not find_spec("pytest"):  # importing it is slow, and here only words the error
        with needs("grading"):
            import pytest  # noqa: F401

    version = metadata.version("pytest")
    if int(version.partition(".")[0]) < _OLDEST_PYTEST:
        raise SetupError(
            f"pytest {version} is too old, and would give other scores; "
            "run: pip install --upgrade pytest"
        )

    asked = [found for name in ("pytest", *names) for found in _distributions(name, tests)]
    by_name: dict[str, metadata.Distribution] = {}
    unread = list(asked)
    while unread:
        distribution = unread.pop()
        if distribution.name not in by_name:
            by_name[distribution.name] = distribution
            unread += _required_by(distribution)
    paths = {path.name: path for found in by_name.values() for path in _top_level(found)}
    plugins = [
        entry.module
        for distribution in asked
        if distribution.name not in _UNWANTED_PLUGINS
        for entry in distribution.entry_points.select(group="pytest11")
    ]
    return Packages(
        paths=tuple(sorted(paths.values())),
        versions=sorted((name, found.version) for name, found in by_name.items()),
        plugins=plugins,
    )


def _distributions(name: str, tests: Path) -> list[metadata.Distribution]:
    try:
        return [metadata.distribution(name)]
    except metadata.PackageNotFoundError:
        if providers := _providers().get(name):
            return [metadata.distribution(provider) for provider in providers]
    raise SetupError(
        f"{tests}: the tests need the package {name}, which is not installed; "
        f"run: pip install {name}"
    )


def _required_by(distribution: metadata.Distribution) -> list[metadata.Distribution]:
    from packaging.requirements import Requirement  # it comes with pytest

    required: list[metadata.Distribution] = []
    for requirement in map(Requirement, distribution.requires or []):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            required += list(metadata.distributions(name=requirement.name))[:1]
    return required


def _top_level(distribution: metadata.Distribution) -> list[Path]:
    record = (distribution.read_text("RECORD") or "").splitlines()
    names = {line.partition(",")[0].partition("/")[0] for line in record}
    names -= {"", "..", "__pycache__"}
    paths = [Path(str(distribution.locate_file(name))) for name in sorted(names)]
    # A system's package may list no files, and one that is being worked on lies elsewhere.
    modules = (distribution.read_text("top_level.txt") or distribution.name).split()
    for module in filter(str.isidentifier, modules):
        if (spec := find_spec(module)) and spec.origin and spec.has_location:
            file = Path(spec.origin)
            paths.append(file.parent if spec.submodule_search_locations else file)
    return [path for path in paths if path.exists()]
