"""Other people's text, made safe to show."""


def printable(text: bytes | str) -> str:
    """Escape every character that a terminal or a page might act on."""
    if isinstance(text, bytes):
        text = text.decode(errors="backslashreplace")
    return "".join(char if char.isprintable() else _escaped(char) for char in text)


def _escaped(char: str) -> str:
    return ascii(char).strip("'")
