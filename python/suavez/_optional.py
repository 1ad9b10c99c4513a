"""Optional libraries."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs(extra: str) -> Iterator[None]:
    """Around imports: turn a missing library into an error that says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        library = (error.name or "a library").partition(".")[0]
        advice = f'this needs {library}, which comes with: pip install "suavez[{extra}]"'
        raise ModuleNotFoundError(advice, name=error.name) from error
