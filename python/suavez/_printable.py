"""Other people's text, made safe to show."""


def printable(text: bytes | str) -> str:
    """With anything that a terminal or a page might act on escaped."""
    text = text.decode(errors="backslashreplace") if isinstance(text, bytes) else text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
