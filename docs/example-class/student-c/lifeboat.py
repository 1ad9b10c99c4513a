import sys

order = []
for line in sys.stdin:
    fields = line.rstrip().split(";")
    age = int(fields[2])
    points = 8 * (fields[1] == "F") + 4 * (age < 12) + 2 * (fields[3] == "S") + (fields[4] == "S")
    order.append((-points, age, fields[0]))
order.sort()
print("\n".join(f"{n} {entry[2]}" for n, entry in enumerate(order, 1)))
