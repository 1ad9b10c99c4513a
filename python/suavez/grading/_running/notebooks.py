"""The source files inside a Jupyter notebook. IPython turns what only it understands into Python.

A notebook's script has a marking line before each cell, and keeps each cell's lines in place.
"""

import ast
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress

from suavez._core import decode_lossy
from suavez._optional import needs
from suavez.grading._archives import BadArchive
from suavez.grading._running._inside.cells import heading_of

_SCRIPT_NAME = re.compile(r"(?i)(?<=\.ipynb)(\.py|/cells\.py)$")
_CELL_MAGIC = re.compile(r"(?P<blank>\s*)%%(?P<name>\w*)(?P<arguments>.*)\n?")
_LINE_MAGIC = re.compile(r"(?m)get_ipython\(\)\.run_line_magic\(('(?:time|run)', .*)\)$")
# In a cell of one line, a magic needs no `%`.
_BARE_MAGIC = re.compile(r"(pip|conda|mamba|ls|pwd|cd|cat|mkdir|time|run|matplotlib|load_ext)\b.*")
_RUN_AS_PYTHON = "time", "timeit", "prun"
_WRITTEN_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)*")
_NEEDS_JUPYTER = re.compile(r"\b(get_ipython|display|IPython|otter|colab)\b")
_FROM_JUPYTER = "from _inside.jupyter import display, get_ipython\n"
# A line that is not blank, a comment or `pass`.
_LINE_OF_CODE = re.compile(r"(?m)^[ \t]*+(?!#|pass\b|get_ipython\(\))\S.*")
_LONG_TEXT = re.compile(r'(?ms)^""".*?"""')


def notebook_sources(path: str, data: bytes, is_source: Callable[[str], bool]) -> dict[str, bytes]:
    """The programs that the notebook's cells write, and its Python cells as one script."""
    files: dict[str, str] = {}
    script = ""
    with warnings.catch_warnings(action="ignore"):
        for number, cell in _code_cells(data):
            magic = _CELL_MAGIC.match(cell)
            written = _written_name(magic) if magic else ""
            if magic and is_source(written):
                name = f"{path}/{written}"
                earlier = files.get(name, "") + "\n" if " -a " in magic["arguments"] else ""
                files[name] = earlier + cell[magic.end() :]
            else:
                script += f"{heading_of(number)}\n{_as_python(cell)}\n"
    has_code = _LINE_OF_CODE.search(script)
    if _NEEDS_JUPYTER.search(script):
        script = _FROM_JUPYTER + script
    if not files:
        files[f"{path}.py"] = script or heading_of(1)
    elif has_code:
        files[f"{path}/cells.py"] = script
    return {name: text.encode(errors="replace") for name, text in files.items()}


def as_handed_in(path: str) -> str:
    """The path of the notebook, if this is that of its script."""
    return _SCRIPT_NAME.sub("", path)


def is_export(export: bytes, notebook: bytes) -> bool:
    """Whether a Python file has no line of code that the notebook's script lacks."""
    own = {line.strip() for line in decode_lossy(notebook).splitlines()}
    # Colab writes the cells of text as strings, and leaves shell escapes as they are.
    code = _LINE_OF_CODE.findall(_LONG_TEXT.sub("", decode_lossy(export)))
    lines = {line.strip() for line in code} - own
    return all(_as_python(line).startswith("get_ipython()") for line in lines)


def _written_name(magic: re.Match[str]) -> str:
    """The file that a cell which opens with `%%writefile` writes."""
    name = magic["arguments"].strip().rpartition(" ")[2].strip("'\"").removeprefix("./")
    return name if magic["name"] in ("writefile", "file") and _WRITTEN_NAME.fullmatch(name) else ""


def _as_python(cell: str) -> str:
    if magic := _CELL_MAGIC.match(cell):
        return "\n" * magic["blank"].count("\n") + _under_magic(magic, cell[magic.end() :])
    if _compiles(cell) and cell.strip() not in ("ls", "pwd"):
        return cell
    with suppress(SyntaxError, ValueError, RuntimeError):
        python = _LINE_MAGIC.sub(_without_line_magic, _transformed(cell))
        is_sound = _compiles(python, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        return _with_waiting(python) if is_sound else python
    return cell


def _under_magic(magic: re.Match[str], body: str) -> str:
    if magic["name"] in _RUN_AS_PYTHON:
        return f"\n{_as_python(body)}"
    if magic["name"] == "capture":
        names = [word for word in magic["arguments"].split() if word.isidentifier()]
        start = " = ".join([*names[:1], "get_ipython().capture()"])
        return f"{start}\n{_as_python(body)}\nget_ipython().release()"
    if written := _written_name(magic):
        return f"get_ipython().write({written!r}, {body!r})"
    return ""  # such as `%%bash`


def _transformed(cell: str) -> str:
    with needs("grading"):
        from IPython.core.inputtransformer2 import TransformerManager

    lines = cell.split("\n")
    first = next(number for number, line in enumerate(lines) if line.strip())
    if _BARE_MAGIC.fullmatch(cell.strip()):
        cell = f"%{cell.strip()}"
    transformed = TransformerManager().transform_cell(cell)  # type: ignore[no-untyped-call]
    # It drops the blank lines at the top, and joins those of a continued escape.
    continued = {number for number, line in enumerate(lines, 1) if line.endswith("\\")}
    kept = [""] * first
    for line in transformed.removesuffix("\n").split("\n"):
        kept.append(line)
        if not line.endswith("\\"):
            while len(kept) in continued:
                kept.append("")
    return "\n".join(kept)


def _without_line_magic(found: re.Match[str]) -> str:
    """The two that run the student's own Python are written as that Python."""
    name, argument = ast.literal_eval(found[1])
    if name == "time":
        return argument or "pass"
    module = argument.strip().removeprefix("-i ").removeprefix("./").removesuffix(".py")
    return f"from {module} import *" if module.isidentifier() else found[0]


def _with_waiting(python: str) -> str:
    """A top-level statement that awaits is handed over as a text, since Python would refuse it."""
    lines = python.split("\n")
    for statement in ast.parse(python).body:
        rows = slice(statement.lineno - 1, statement.end_lineno)
        text = "\n".join(lines[rows])
        if not _compiles(text) and _compiles(text, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT):
            lines[rows] = [f"get_ipython().run_cell({text!r})"] + [""] * text.count("\n")
    return "\n".join(lines)


def _compiles(text: str, flags: int = 0) -> bool:
    try:
        compile(text, "cell", "exec", flags, dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _code_cells(data: bytes) -> Iterator[tuple[int, str]]:
    """Each with its number among all the cells."""
    with needs("grading"):
        import nbformat

    try:
        notebook = nbformat.reads(decode_lossy(data), as_version=4)  # type: ignore[no-untyped-call]
        for number, cell in enumerate(notebook.cells, 1):
            if cell.cell_type == "code":
                yield number, re.sub(r"\r\n?", "\n", str(cell.source))
    except Exception as error:  # nbformat has no one class for a wrong shape
        raise BadArchive("notebook") from error
