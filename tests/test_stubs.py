"""Editors read the stub's docstrings and help() the core's; a public name's must be the same."""

import ast
import inspect
from pathlib import Path

import suavez
from suavez import _core


def public_definitions(node, owner):
    for child in node.body:
        if isinstance(child, ast.ClassDef | ast.FunctionDef) and not child.name.startswith("_"):
            yield child, getattr(owner, child.name)
            yield from public_definitions(child, getattr(owner, child.name))


def test_the_stub_has_the_docstrings_of_the_core():
    stub = ast.parse(Path(_core.__file__).with_name("_core.pyi").read_text(encoding="utf-8"))
    stub.body = [node for node in stub.body if hasattr(suavez, getattr(node, "name", ""))]
    # The public classes that extend these have the docstrings that users see.
    bases = _core.sbc, _core.lifeboat, _core.clinic_queue, _core.Policy
    pairs = [(node, live) for node, live in public_definitions(stub, _core) if live not in bases]
    assert len(pairs) > 30
    for node, live in pairs:
        assert ast.get_docstring(node).strip() == inspect.getdoc(live)
