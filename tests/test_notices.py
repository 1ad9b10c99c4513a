"""The wheel carries the licence notices of the crates in it."""

import re
import tomllib
from importlib.metadata import files
from pathlib import Path


def test_every_crate_has_its_notice_in_the_wheel():
    lock = tomllib.loads((Path(__file__).parents[1] / "Cargo.lock").read_text(encoding="utf-8"))
    crates = {crate["name"] for crate in lock["package"] if "source" in crate}
    [notices] = [file for file in files("suavez") if file.name == "THIRD-PARTY-NOTICES"]
    headings = re.findall(r"(?m)^==== (.+)$", notices.read_text(encoding="utf-8"))
    assert "numpy" in crates
    assert crates - set(", ".join(headings).split(", ")) == set(), "run python .ci/notices.py"
