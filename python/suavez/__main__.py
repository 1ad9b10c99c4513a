"""`python -m suavez`."""

import sys

from suavez.cli import main

if __name__ == "__main__":
    sys.exit(main())
