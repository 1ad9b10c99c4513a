"""Fails, with Python's own words, if a program has a syntax error."""

import sys

if __name__ == "__main__":
    name = sys.argv[1].removeprefix("./")
    try:
        with open(name, "rb") as source:  # noqa: PTH123
            compile(source.read(), name, "exec")
    except Exception as error:  # a null byte or too deep a nesting is no SyntaxError
        sys.excepthook(type(error), error.with_traceback(None), None)
        sys.exit(1)
