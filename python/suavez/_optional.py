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
        raise ModuleNotFoundError(
            f'this needs {library}: pip install {library}, or pip install "suavez[{extra}]"',
            name=error.name,
        ) from error
