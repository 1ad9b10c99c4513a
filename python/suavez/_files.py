"""Writing files so that a full disk or a killed run leaves the earlier ones whole."""

import os
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

PARTIAL = ".partial-"


def replace_files(contents: Mapping[Path, bytes]) -> None:
    """None is replaced until all are written. An OSError names the file that was meant."""
    own = f"{PARTIAL}{os.getpid()}-{threading.get_native_id()}"
    partials: dict[Path, Path] = {}
    try:
        for file, data in contents.items():
            if file.is_file() and file.stat().st_size == len(data) and file.read_bytes() == data:
                continue
            file.parent.mkdir(parents=True, exist_ok=True)
            partials[file] = file.with_name(f"{own}-{len(partials)}")
            with partials[file].open("wb") as stream:
                stream.write(data)
                # Grades and the teacher's own work must outlast a power cut too.
                if file.suffix in (".json", ".csv") or file.parent.name == "edited":
                    stream.flush()
                    os.fsync(stream.fileno())
        for file in filter(Path.exists, partials):
            file.replace(file)  # it fails on Windows if Excel has it open, and else does nothing
        for file, partial in partials.items():
            partial.replace(file)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(file)) from error
    finally:
        for partial in partials.values():
            with suppress(OSError):
                partial.unlink()
