"""The examples in the docs and docstrings, and the notebook, run as written."""

import doctest
import os
import re
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import suavez

ROOT = Path(__file__).parents[1]
PAGES = {
    page.name: page.read_text(encoding="utf-8")
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
EXAMPLES = {
    name: "\n".join(re.findall(r"(?s)```pycon\n(.*?)```", text)) for name, text in PAGES.items()
} | {
    x.__name__: x.__doc__
    for x in (
        suavez,
        suavez.sbc,
        suavez.lifeboat,
        suavez.clinic_queue,
        suavez.Policy,
        suavez.Visits,
    )
}


@pytest.mark.parametrize("name", [name for name, examples in EXAMPLES.items() if examples])
def test_examples(name):
    names = {} if name in PAGES else {name: getattr(suavez, name) for name in suavez.__all__}
    test = doctest.DocTestParser().get_doctest(EXAMPLES[name], names, name, name, 0)
    result = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(test)
    assert (result.failed, result.attempted > 0) == (0, True)


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    folder = ROOT if name == "README.md" else ROOT / "docs"
    links = re.findall(r"\]\(([^)#:]+)[)#]", PAGES[name])
    assert [link for link in links if not (folder / link).exists()] == []


def test_the_notebook_runs_and_shows_what_it_has_stored(monkeypatch):
    def tables(notebook):
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        htmls = [output.get("data", {}).get("text/html", "") for output in outputs]
        plots = sum("image/png" in output.get("data", {}) for output in outputs)
        return [html for html in htmls if "mathjax_ignore" in html], plots

    monkeypatch.delenv("MPLBACKEND")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    notebook = nbformat.read(ROOT / "docs/clinic-month.ipynb", 4)
    stored = tables(notebook)
    assert tables(NotebookClient(notebook, timeout=300).execute()) == stored
    assert stored[1] == 6
