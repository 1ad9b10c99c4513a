"""Code that a student pasted into a course system's page, instead of handing in a file."""

import re
from html.parser import HTMLParser

from suavez._core import decode_lossy
from suavez.grading._running.sources import Languages

# Moodle's name for the page, and Canvas's. The code in it is named after it, with an extension.
_PAGE = re.compile(r"(?:.*/)?(?:onlinetext|text)\.html(?P<extension>\.[\w+]+)?")
_LINE_TAGS = "p", "div", "pre", "li", "tr"
_TITLE_TAGS = "title", "h1", "style", "script"


def is_page(path: str) -> bool:
    found = _PAGE.fullmatch(path)
    return bool(found and not found["extension"])


def is_pasted(path: str) -> bool:
    """Whether it is the path of code that `pasted_code` found."""
    found = _PAGE.fullmatch(path)
    return bool(found and found["extension"])


def pasted_code(path: str, page: bytes, languages: Languages) -> dict[str, bytes]:
    """The page's text as a source file, or nothing if it does not look like code."""
    parser = _PageText()
    parser.feed(decode_lossy(page))
    parser.close()
    code = parser.text.replace("\N{NO-BREAK SPACE}", " ").strip("\n")
    # Where several signs fit, the later language's is the narrower: C++ may use C's headers.
    fitting = [language for language in languages.values() if language.has_its_sign(code)]
    if not fitting:
        return {}
    extension = fitting[-1].extensions[0].lstrip(".")
    return {f"{path}.{extension}": f"{code}\n".encode(errors="replace")}


class _PageText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self._pieces: list[str] = []
        self._is_in_a_title = False
        self._is_preformatted = False

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag == "br":
            self._pieces.append("\n")
        elif tag in _TITLE_TAGS:
            self._is_in_a_title = True
        elif tag in _LINE_TAGS:
            self._end_line()
        if tag == "pre":
            self._is_preformatted = True

    def handle_endtag(self, tag: str) -> None:
        if tag in _TITLE_TAGS:
            self._is_in_a_title = False
        elif tag in _LINE_TAGS:
            self._end_line()
        if tag == "pre":
            self._is_preformatted = False

    def handle_data(self, data: str) -> None:
        is_between_tags = "\n" in data and not data.strip(" \t\r\n") and not self._is_preformatted
        if not self._is_in_a_title and not is_between_tags:
            self._pieces.append(data)

    def _end_line(self) -> None:
        if self._pieces and not self._pieces[-1].endswith("\n"):
            self._pieces.append("\n")
