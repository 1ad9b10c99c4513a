"""The test files' bytecode, passed from the session that lists the tests to the later ones."""

import marshal
from collections.abc import Callable, Mapping
from hashlib import blake2b
from pathlib import Path
from types import CodeType

from _pytest.assertion import rewrite

from .events import Compiled


def tell_of_compiling(tell: Callable[[Compiled], None], *, room: int) -> None:
    """Rewriting is a quarter of a short session, so the one that lists does it for the rest."""

    def rewrite_test(path: Path, config: object) -> tuple[object, CodeType]:
        nonlocal room
        stamp, code = usual(path, config)
        text = marshal.dumps(code).hex()
        if len(text) <= room:
            room -= len(text)
            tell(Compiled(_digest(path), text))
        return stamp, code

    usual = vars(rewrite)["_rewrite_test"]
    vars(rewrite)["_rewrite_test"] = rewrite_test


def reuse_compiled(known: Mapping[str, str]) -> None:
    """It goes by content, so a file that has been changed is compiled as it now is."""

    def read_cached(path: Path, *_: object) -> CodeType | None:
        text = known.get(_digest(path))
        return _saved_at(str(path), marshal.loads(bytes.fromhex(text))) if text else None

    vars(rewrite)["_read_pyc"] = read_cached


def _digest(path: Path) -> str:
    return blake2b(path.read_bytes()).hexdigest()


def _saved_at(path: str, code: CodeType) -> CodeType:
    inner = [_saved_at(path, one) if isinstance(one, CodeType) else one for one in code.co_consts]
    return code.replace(co_filename=path, co_consts=tuple(inner))
