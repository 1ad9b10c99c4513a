import sys

days, *amounts = map(int, sys.stdin.read().splitlines())
assert 1 <= days == len(amounts) <= 1000
assert all(-1000 <= amount <= 1000 for amount in amounts)
