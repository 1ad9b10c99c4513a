from itertools import accumulate

days = int(input())
print(min(accumulate(int(input()) for _ in range(days))))
