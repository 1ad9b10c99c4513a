"""What `make docs` adds to the pages in docs/: the README, the changelog and the reference."""

import argparse
import re
from pathlib import Path
from typing import Any

import griffe
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

import suavez
from suavez import grading
from suavez.cli._arguments import parser
from suavez.notebook import dropped, figures, report, statistics, waits

ROOT = Path(__file__).parents[1]
PUBLIC_MODULES = suavez, grading, figures, report, dropped, statistics, waits
EXAMPLE = re.compile(r"^>>> .*(?:\n.+)*", re.MULTILINE)


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for page, source in ("index.md", "README.md"), ("changelog.md", "CHANGELOG.md"):
        text = (ROOT / source).read_text(encoding="utf-8")
        text = text.replace("](docs/", "](").replace("](CHANGELOG.md", "](changelog.md")
        files.append(File.generated(config, page, content=text))
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    if page.file.src_uri != "reference.md":
        return markdown
    return "\n\n".join([markdown, *_python_reference(), *_command_reference()])


def _python_reference() -> list[str]:
    blocks = []
    for module in PUBLIC_MODULES:
        blocks.append(f"## `{module.__name__}`")
        for name in module.__all__:
            # Results and logs are made by methods, so their constructors are not for users.
            shows_constructor = module is suavez and name != "Visits"
            options = f"options: {{merge_init_into_class: {shows_constructor}}}"
            blocks.append(f"::: {module.__name__}.{name}\n    {options}")
    return blocks


def _command_reference() -> list[str]:
    # argparse has no public way to list a parser's commands.
    (commands,) = [it for it in parser()._actions if isinstance(it, argparse._SubParsersAction)]
    blocks = ["## Commands"]
    for name, command in commands.choices.items():
        command.formatter_class = lambda prog: argparse.HelpFormatter(prog, width=80)
        blocks += [f"### `suavez {name}`", f"```text\n{command.format_help()}```"]
    return blocks


class AsUsersSeeIt(griffe.Extension):
    """Shows a docstring's examples as code, and a compiled class's `__new__` as its signature."""

    def on_class(self, *, cls: griffe.Class, **_: Any) -> None:
        if cls.docstring:
            cls.docstring.value = EXAMPLE.sub(r"```pycon\n\g<0>\n```", cls.docstring.value)
        if "__new__" in cls.members and "__init__" not in cls.members:
            parameters = cls.members["__new__"].parameters
            cls.set_member("__init__", griffe.Function("__init__", parameters=parameters))
