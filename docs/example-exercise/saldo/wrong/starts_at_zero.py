# The lowest balance starts at 0, so an account that is never overdrawn gives 0.
# Start from the first day's balance.
from itertools import accumulate

days = int(input())
print(min(0, *accumulate(int(input()) for _ in range(days))))
