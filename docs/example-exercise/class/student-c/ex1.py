days = int(input())
print(min(int(input()) for _ in range(days)))
