"""The start of a `suavez adjust` command, for the teacher to copy into a shell and finish."""

import re
import shlex
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from suavez.grading._classroom.store.snapshot import Member
from suavez.grading._running import system

# Either of Windows' two shells would act on one of these within double quotes.
_ACTS_ON_WINDOWS = re.compile('["$`%!\u201c-\u201e\r\n]|\\\\$')
_POWERSHELLS_QUOTES = re.compile("['\u2018-\u201b]")


def command(out: Path, **options: str) -> str:
    """Whatever is in a name or a test's id stays one word of text."""
    words = ["suavez", "adjust", _quoted(str(out))]
    for name, value in options.items():
        if value.startswith("-"):
            words.append(_quoted(f"--{name}={value}"))
        elif value:
            words += [f"--{name}", _quoted(value)]
    return " ".join(words)


def names_to_type(students: Collection[Member]) -> dict[str, str]:
    """By key. A name that is shared, or that holds unusual signs, gives way to the id."""
    counts = Counter(one.bare_name for one in students)
    counts.update(name for one in students for name in one.earlier_names)
    names = {}
    for student in students:
        is_ordinary = re.fullmatch(r"[^\W\d][\w ,.'()-]*", student.name)
        is_clear = is_ordinary and counts[student.name] <= 1
        names[student.key] = student.name if is_clear else student.identity.id
    return names


def _quoted(text: str) -> str:
    if re.fullmatch(r"\w[\w.:/-]*", text):
        return text
    if system.HERE.name != "windows":
        return shlex.quote(text)
    if not _ACTS_ON_WINDOWS.search(text):
        return f'"{text}"'
    return "'" + _POWERSHELLS_QUOTES.sub(r"\g<0>\g<0>", text) + "'"
