import sys

rows = [line.strip().split(";") for line in sys.stdin]
rows.sort(
    key=lambda r: (r[1] != "F", int(r[2]) not in range(12), r[3] != "S", r[4] != "S", int(r[2]))
)
for i in range(len(rows)):
    print(f"{i + 1} {rows[i][0]}")
