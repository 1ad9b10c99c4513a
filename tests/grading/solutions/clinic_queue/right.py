import sys
from datetime import date
from functools import cache

SIZE = 1 << 16


def parse(text):
    return date(int(text[6:]), int(text[3:5]), int(text[:2]))


@cache
def key(text):
    born = parse(text)
    days = (day - born).days
    age = day.year - born.year - ((day.month, day.day) < (born.month, born.day))
    return days if age <= 6 else SIZE - 1 - days


words = sys.stdin.read().split()
day, counts, blocks, lines = parse(words[1]), [0] * SIZE, [0] * 256, []
for person in range(1, int(words[0]) + 1):
    asks, k = words[2 * person] == "1", key(words[2 * person + 1])
    if asks:
        ahead = sum(blocks[: k // 256]) + sum(counts[k - k % 256 : k + 1])
        lines.append(f"#{len(lines) + 1}: {ahead}")
    counts[k] += 1
    blocks[k // 256] += 1
print("\n".join(lines))
