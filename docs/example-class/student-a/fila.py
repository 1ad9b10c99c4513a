from bisect import bisect_right, insort


def read():
    number, text = input().split()
    return int(number), int(text[6:] + text[3:5] + text[:2])


people, today = read()
by_year, asked = [[] for _ in range(260)], 0
sizes = [0] * 260
for _ in range(people):
    asks, born = read()
    old = today - born
    key = old if old < 70000 else 1999999 - old
    if asks:
        asked += 1
        print(f"#{asked}: {sum(sizes[: key // 10000]) + bisect_right(by_year[key // 10000], key)}")
    insort(by_year[key // 10000], key)
    sizes[key // 10000] += 1
