"""The teacher's guide runs as written, in an empty folder."""

import os
import re
import subprocess
import sysconfig
from pathlib import Path

from tools import make_class, need_sandbox

GUIDE = Path(__file__).parents[2] / "docs/guide-teachers.md"
STEP = re.compile(
    r"`(?P<path>[^`\n]+)`:\n\n```\w*\n(?P<content>.*?)```"
    r"|```sh\n(?P<command>.*?)```(?:\n\n```text\n(?P<output>.*?)```)?",
    re.DOTALL,
)


def lines_of(text):
    return [line.rstrip() for line in text.splitlines()]


def test_the_guide_prints_what_it_shows(tmp_path):
    need_sandbox()
    text = GUIDE.read_text(encoding="utf-8")
    install, *steps = STEP.finditer(text)
    assert install["command"] == 'pip install ".[grading]"\n'
    assert sum(bool(step["output"]) for step in steps) == text.count("```text") > 0
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    for step in steps:
        if step["path"]:
            make_class(tmp_path, {step["path"]: step["content"]})
            continue
        done = subprocess.run(
            ["sh", "-ec", step["command"]],
            cwd=tmp_path,
            env=os.environ | {"PATH": path, "COLUMNS": "80"},
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        assert (done.returncode, done.stderr) == (0, "")
        assert lines_of(done.stdout) == lines_of(step["output"] or "")
