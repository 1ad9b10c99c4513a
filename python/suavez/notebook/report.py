"""What `Visits.report` returns."""

from dataclasses import dataclass
from html import escape

from suavez._stored import Stored

__all__ = ["Report"]

_DOCUMENT = """<!DOCTYPE html>
<html lang="{lang}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>{title}</title>
<style>
body {{ margin: 0; background: #e9edf1; }}
@page {{ margin: 14mm 16mm; }}
@media print {{ body {{ background: none; }} }}
</style>
</head>
<body>{body}</body>
</html>
"""


@dataclass(frozen=True, repr=False)
class Report(Stored):
    """One page about a log. Jupyter shows it whole, and `print` gives its findings.

    The constructor is not public.
    """

    _title: str
    _lang: str
    _findings: str
    _body: str

    @property
    def html(self) -> str:
        """The page as its file has it."""
        return _DOCUMENT.format(lang=self._lang, title=escape(self._title), body=self._body)

    def __repr__(self) -> str:
        return self._findings

    def _repr_html_(self) -> str:
        return self._body
