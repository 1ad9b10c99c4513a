import random
import sys

seed, size = map(int, sys.argv[1:])
random.seed(seed)
print(size)
for _ in range(size):
    print(random.randint(-1000, 1000))
