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


def notices(crate: Path) -> list[str]:
    files = [f for f in sorted(crate.iterdir()) if f.name.upper().startswith(("LICEN", "COPY"))]
    if not files:
        raise SystemExit(f"{crate.name} has no licence file")
    if any("MIT" in file.name for file in files):
        files = [f for f in files if "APACHE" not in f.name.upper() and "ZLIB" not in f.name]
    return [file.read_text(encoding="utf-8").strip() for file in files]


def main() -> None:
    command = ["cargo", "metadata", "--locked", "--all-features", "--format-version=1"]
    crates_by_notice: dict[str, set[str]] = defaultdict(set)
    for crate in json.loads(subprocess.check_output(command, cwd=ROOT))["packages"]:
        for notice in notices(Path(crate["manifest_path"]).parent) if crate["source"] else []:
            crates_by_notice[notice].add(crate["name"])
    sections = [
        f"==== {', '.join(sorted(crates))}\n\n{notice}\n"
        for notice, crates in crates_by_notice.items()
    ]
    (ROOT / "THIRD-PARTY-NOTICES").write_bytes("\n".join([HEADING, *sections]).encode())


if __name__ == "__main__":
    main()
