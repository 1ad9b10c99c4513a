"""Python's `setlocale`, made the same on every machine, whichever locales it has."""

import _locale


def install() -> None:
    """Every locale then exists, and is the plain one. It must come before `import locale`."""
    real = _locale.setlocale

    def setlocale(category: int, name: str | None = None, /) -> str:
        if name in (None, "C", "POSIX"):
            return real(category, name)
        try:
            return real(category, "C.UTF-8")
        except vars(_locale)["Error"]:
            return real(category, "C")

    vars(_locale)["setlocale"] = setlocale
