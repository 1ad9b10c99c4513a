"""Which Python programs may run in a copy of the launcher, which saves starting Python.

A copy differs from a new interpreter in its addresses, its depth of calls, the modules that it
has, and what it does at exit. So it runs only the programs that have no way to tell.
"""

import re
import sys

from suavez.grading._running.sources import Source

_PLAIN_MODULES = {
    "array", "bisect", "calendar", "cmath", "collections", "copy", "datetime", "decimal",
    "fractions", "functools", "heapq", "itertools", "json", "math", "operator", "random", "re",
    "statistics", "string", "sys", "time", "typing", "unicodedata",
}  # fmt: skip
_PLAIN_IN_SYS = {"stdin", "stdout", "stderr", "exit", "maxsize", "float_info"}
_TELLING_IN_SYS = set(dir(sys)) - _PLAIN_IN_SYS
_TELLING = {
    "class", "id", "hash", "object", "open", "eval", "exec", "getattr", "setattr", "globals",
    "vars", "RecursionError", "detach", "abc",
}  # fmt: skip
_IMPORT = re.compile(r"\bfrom\s+([\w.]+)\s+import\b|\bimport\b((?:\\\r?\n|[^\n;#])*)")
_ALIAS = re.compile(r"\bas\s+\w+")
_REPLACES_A_STREAM = re.compile(r"\.\s*std(?:out|err)\s*[=,]")
_SPECIAL_NAME = re.compile(r"\b__(?!name__|main__)\w+__\b")


def may_fork(source: Source) -> bool:
    # The modules that the launcher has imported would hide a program's own of the same names.
    if len(source.files) > 1:
        return False
    text = source.text
    modules = set()
    for module, modules_listed in _IMPORT.findall(text):
        modules.update(re.findall(r"\w+", _ALIAS.sub("", module or modules_listed)))
    words = set(re.findall(r"\w+", text))
    if not modules <= _PLAIN_MODULES or words & _TELLING or _SPECIAL_NAME.search(text):
        return False
    return "sys" not in modules or not (words & _TELLING_IN_SYS or _REPLACES_A_STREAM.search(text))
