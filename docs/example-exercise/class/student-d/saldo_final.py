import sys

amounts = sorted(map(int, sys.stdin.read().split()[1:]))
print(amounts[0])
