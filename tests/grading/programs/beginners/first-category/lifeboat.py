import sys

rows = [line.strip().split(";") for line in sys.stdin]


def key(r):
    return r[1] == "M", [int(r[2]) <= 12, r[3] == "S", r[4] == "S", True].index(True), int(r[2])


for n, r in enumerate(sorted(rows, key=key), 1):
    print(n, r[0].strip())
