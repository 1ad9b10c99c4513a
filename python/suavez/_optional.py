"""Importing the libraries that only an extra installs."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs(extra: str) -> Iterator[None]:
    """Wrap imports, so that a missing library is an error that says which extra to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        library = (error.name or "a library").partition(".")[0]
        advice = f'this needs {library}, which comes with: pip install "suavez[{extra}]"'
        raise ModuleNotFoundError(advice, name=error.name) from error
