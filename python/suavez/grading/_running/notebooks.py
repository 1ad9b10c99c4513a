"""The source files inside a Jupyter notebook."""

import re
import warnings

from suavez._core import decode_lossy
from suavez._optional import needs
from suavez.grading._archives import BadArchive

# A cell that opens with `%%writefile main.c` is that file.
_WRITES_A_FILE = re.compile(r"\s*%%writefile +(?P<name>\w[\w.-]*)\s*\n")
# A cell that opens with `%%bash`, say, is not Python. One with `%%time` or `%%timeit` is.
_NOT_PYTHON = re.compile(r"\s*%%(?!time)")
_JUPYTER_LINE = re.compile(
    r"""
    # A line that only Jupyter understands, such as `!pip install` or `%cd`.
      ^(?P<indentation>[ \t]*+)(?P<command>(?:![ ]*[./a-z]|%[%a-z]).*)
    # Strings and comments are passed over whole, since they may hold what looks like one.
    | (?P<quotes>"{3}|'{3})(?:[^\\]|\\[\s\S])*?(?P=quotes)
    | "(?:[^"\\\n]|\\.)*" | '(?:[^'\\\n]|\\.)*' | \#.*
    """,
    re.VERBOSE | re.MULTILINE,
)
_CALLS_DISPLAY = re.compile(r"(?m)^([ \t]*)display\(")
_DEFINES_DISPLAY = re.compile(r"\bdef display\b|\bdisplay *=")
# A line that is not blank, a comment or `pass`.
_LINE_OF_CODE = re.compile(r"(?m)^[ \t]*+(?!#|pass\b)\S")


def notebook_sources(path: str, data: bytes) -> dict[str, bytes]:
    """The files that the notebook's cells write, and its Python cells as one script."""
    files = {}
    script = ""
    for cell in _code_cells(data):
        if opening := _WRITES_A_FILE.match(cell):
            files[f"{path}/{opening['name']}"] = cell[opening.end() :]
        elif not _NOT_PYTHON.match(cell):
            script += _JUPYTER_LINE.sub(_switched_off, cell) + "\n"
    if not _DEFINES_DISPLAY.search(script):  # Jupyter has it built in
        script = _CALLS_DISPLAY.sub(r"\1print(", script)
    if not files:
        files[f"{path}.py"] = script
    elif _LINE_OF_CODE.search(script):
        files[f"{path}/cells.py"] = script
    return {name: text.encode(errors="replace") for name, text in files.items()}


def _switched_off(found: re.Match[str]) -> str:
    if not found["command"]:
        return found[0]
    return f"{found['indentation']}pass  # {found['command']}"


def _code_cells(data: bytes) -> list[str]:
    with needs("grading"):
        import nbformat

    try:
        with warnings.catch_warnings(action="ignore"):
            notebook = nbformat.reads(decode_lossy(data), as_version=4)  # type: ignore[no-untyped-call]
        return [str(cell.source) for cell in notebook.cells if cell.cell_type == "code"]
    except Exception as error:  # nbformat has no one class for a wrong shape
        raise BadArchive("notebook") from error
