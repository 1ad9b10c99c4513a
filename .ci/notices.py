"""Writes THIRD-PARTY-NOTICES from the crates in Cargo.lock. Run it after adding one."""

import json
import subprocess
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parents[1]
HEADING = """\
The compiled part of suavez is built with the Rust crates below, and with Rust's standard library
(MIT licence, copyright The Rust Project Contributors). Where a crate offers a choice of licences,
it is used under the MIT one. This file is written by .ci/notices.py.
"""


def is_alternative_to_mit(file: Path) -> bool:
    return "APACHE" in file.name.upper() or "ZLIB" in file.name


def notices(crate: Path) -> list[str]:
    """The text of each licence file of the crate in that folder."""
    files = [
        file for file in sorted(crate.iterdir()) if file.name.upper().startswith(("LICEN", "COPY"))
    ]
    if not files:
        raise SystemExit(f"{crate.name} has no licence file")
    if any("MIT" in file.name for file in files):
        files = [file for file in files if not is_alternative_to_mit(file)]
    return [file.read_text(encoding="utf-8").strip() for file in files]


def main() -> None:
    command = ["cargo", "metadata", "--locked", "--all-features", "--format-version=1"]
    crates_by_notice: dict[str, set[str]] = defaultdict(set)
    for crate in json.loads(subprocess.check_output(command, cwd=ROOT))["packages"]:
        if not crate["source"]:  # it is suavez itself
            continue
        for notice in notices(Path(crate["manifest_path"]).parent):
            crates_by_notice[notice].add(crate["name"])
    sections = [
        f"==== {', '.join(sorted(crates))}\n\n{notice}\n"
        for notice, crates in crates_by_notice.items()
    ]
    (ROOT / "THIRD-PARTY-NOTICES").write_bytes("\n".join([HEADING, *sections]).encode())


if __name__ == "__main__":
    main()
