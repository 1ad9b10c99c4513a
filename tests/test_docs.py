"""The examples in the docs and docstrings, and the notebook, run as written."""

import doctest
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

import suavez

ROOT = Path(__file__).parents[1]
PAGES = {
    page.name: page.read_text(encoding="utf-8")
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
}
PYCON_BLOCK = re.compile(r"```pycon\n(.*?)```", re.DOTALL)
FILE_TO_SAVE = re.compile(r"`([\w.]+)`:\n\n```csv\n(.*?)```", re.DOTALL)
RELATIVE_LINK = re.compile(r"\]\(([^)#:]+)[)#]")
"""Finds visits.md in [Visits](visits.md#plots), and nothing in a link to another site."""
PICTURE = re.compile(r'src="data:[^"]*"')
"""One in the report differs with the machine's fonts."""
PUBLIC = {name: getattr(suavez, name) for name in suavez.__all__}


def check_examples(name, text, imported):
    test = doctest.DocTestParser().get_doctest(text, imported, name, filename=name, lineno=0)
    result = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(test)
    assert result.attempted > 0
    assert result.failed == 0


@pytest.mark.parametrize("name", [name for name, text in PAGES.items() if PYCON_BLOCK.search(text)])
def test_the_examples_of_a_page(name, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "docs/clinic-month.csv", tmp_path)
    for path, content in FILE_TO_SAVE.findall(PAGES[name]):
        (tmp_path / path).write_text(content, encoding="utf-8")
    check_examples(name, "\n".join(PYCON_BLOCK.findall(PAGES[name])), imported={})


@pytest.mark.parametrize(
    "documented",
    [suavez, suavez.sbc, suavez.lifeboat, suavez.clinic_queue, suavez.Policy, suavez.Visits],
    ids=lambda documented: documented.__name__,
)
def test_the_examples_of_a_docstring(documented):
    check_examples(documented.__name__, documented.__doc__, imported=PUBLIC)


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    folder = ROOT if (ROOT / name).exists() else ROOT / "docs"
    links = RELATIVE_LINK.findall(PAGES[name])
    assert [link for link in links if not (folder / link).exists()] == []


def tables_and_plots(notebook):
    """Return the HTML that suavez wrote, and how many pictures there are."""
    tables = []
    plots = 0
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            if "mathjax_ignore" in data.get("text/html", ""):
                tables.append(PICTURE.sub("", data["text/html"]))
            if "image/png" in data:
                plots += 1
    return tables, plots


@pytest.mark.slow
def test_the_notebook_runs_and_shows_what_it_has_stored(monkeypatch):
    # Imported here, so that the quick tests do not wait for them.
    import nbformat
    from nbclient import NotebookClient

    monkeypatch.chdir(ROOT / "docs")
    monkeypatch.delenv("MPLBACKEND")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    notebook = nbformat.read(ROOT / "docs/clinic-month.ipynb", as_version=4)
    tables, plots = tables_and_plots(notebook)
    assert plots == 5
    assert tables_and_plots(NotebookClient(notebook, timeout=300).execute()) == (tables, plots)
