"""Python imports this as it starts a program, so that the program gets the same grade everywhere.

It hides the installed packages. Only the files and folders in SUAVEZ_PACKAGES can be imported.
"""

import importlib
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder


class _Packages:
    """A finder of modules, and of what importlib.metadata tells of them."""

    def __init__(self, paths: list[str]) -> None:
        self._paths = paths
        self._folders = {
            os.path.basename(path).partition(".")[0]: os.path.dirname(path) for path in paths
        }

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self._folders:
            return None
        return PathFinder.find_spec(name, [self._folders[name]])

    def find_distributions(self, context: object) -> list[object]:
        from importlib.metadata import Distribution

        found = [Distribution.at(path) for path in self._paths if path.endswith(".dist-info")]
        wanted = getattr(context, "name", None)
        return [one for one in found if not wanted or _plain(one.name) == _plain(wanted)]


def _plain(name: str) -> str:
    return name.lower().replace("_", "-").replace(".", "-")


for _place, _folder in enumerate(sys.path):
    if _folder.endswith(("site-packages", "dist-packages")):
        del sys.path[_place:]  # what comes after it, its .pth files have added
        break
sys.meta_path.append(_Packages(os.environ["SUAVEZ_PACKAGES"].split(os.pathsep)))
importlib.import_module("_inside.plain_locale").install()

if sys.platform == "win32":
    import getpass

    # As elsewhere, a password comes from the input, and "cls" fails without taking any time.
    vars(getpass)["getpass"] = vars(getpass)["fallback_getpass"]
    vars(os)["system"] = lambda command: 1
