"""Making what a test draws at random rest on the seed and on the test alone."""

import random
import sys
import zlib


def seed_for(test: str, seed: int) -> None:
    """Neither the tests before it nor the student's own draws in them then change its values."""
    own_seed = zlib.crc32(test.encode(errors="replace"), seed)
    random.seed(own_seed)
    if generator := getattr(sys.modules.get("numpy"), "random", None):
        generator.seed(own_seed)
