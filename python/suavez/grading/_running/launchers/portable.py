"""Starting the portable launcher, and giving it jobs. _inside/portable/ is the other side."""

import json
import os
import re
import subprocess
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from suavez.grading._errors import MachineFault
from suavez.grading._running import system
from suavez.grading._running._inside.jobs import Job, Reply, StreamFiles
from suavez.grading._running.launchers import INSIDE, Launcher, Needs, own_variables

_LACKS_DEV_STDIN = re.compile(rb"(?i)no such file or directory.{,20}dev[/\\]stdin'")
_START = """
import sys
sys.path += sys.argv[1:]
from _inside.portable.launcher import main
main()
"""


class PortableLauncher(Launcher):
    def __init__(self, folder: Path, needs: Needs) -> None:
        super().__init__(folder)
        self._needs = needs
        self._streams = StreamFiles.inside(str(folder))
        self._temporary = folder / "tmp"
        self._temporary.mkdir()
        python = [str(system.base_python()), "-s", "-S", "-P", "-c", _START]
        with self._errors.open("wb") as errors:
            self._process = subprocess.Popen(
                [*python, INSIDE.parent, _folder_of("psutil")],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                cwd=folder,
                # Ctrl-C must not end it before it has ended its children. Each system has its way.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        self._jobs = self._process.stdin
        self._replies = self._process.stdout

    def close(self) -> None:
        with suppress(OSError):
            self._jobs.close()
        self._process.wait()
        self._replies.close()

    def _do(self, job: Job, input: bytes) -> tuple[Reply, bytes, bytes]:
        Path(self._streams.stdin).write_bytes(input)
        reply = self._ask(self._set_apart(job) if self._needs.language else job)
        errors = self._printed(self._streams.stderr, job)
        if reply.limit == "unstarted":
            raise MachineFault(
                f"{Path(job.command[0]).name} cannot start: {errors.decode(errors='replace')}"
            )
        if reply.status and _LACKS_DEV_STDIN.search(errors):
            raise MachineFault("the program reads /dev/stdin, which this system lacks")
        errors = errors.replace(os.fsencode(f"{self._temporary}{os.sep}"), b"")
        return reply, self._printed(self._streams.stdout, job), errors

    def _set_apart(self, job: Job) -> Job:
        """Gives it its own temporary folder, and the Python that it would have in a sandbox."""
        command = job.command
        env = job.env | own_variables(self._temporary, INSIDE, self._needs.packages)
        if self._needs.preload:
            # The teacher's files must not hide the standard modules that these import.
            python, _flag, _option, module = command
            code = f"import {', '.join(self._needs.preload)}; {module}.main()"
            command = [python, "-s", "-P", "-c", code]
            env["PYTHONPATH"] = env["PYTHONPATH"].removesuffix(f"{os.pathsep}.")
        return job._replace(command=command, env=env, own_folders=[job.cwd, str(self._temporary)])

    def _ask(self, job: Job) -> Reply:
        with suppress(OSError, ValueError):  # it has ended, or another thread has closed its pipes
            self._jobs.write(json.dumps(job._asdict()).encode() + b"\n")
            self._jobs.flush()
            # It sends empty lines meanwhile, since Ctrl-C does not interrupt a read on Windows.
            for line in self._replies:
                if line.strip():
                    return Reply(**json.loads(line))
        raise self._death(self._process.wait())

    def _printed(self, file: str, job: Job) -> bytes:
        """A flood goes far past its limit before it is seen, and is not read to its end."""
        with Path(file).open("rb") as stream:
            size = min(os.fstat(stream.fileno()).st_size, job.output + 1)
            return stream.read(size).replace(system.HERE.line_end, b"\n")


def _folder_of(package: str) -> Path:
    """The folder that it is imported from."""
    spec = find_spec(package)
    assert spec is not None
    return Path(str(spec.origin)).parents[1]
