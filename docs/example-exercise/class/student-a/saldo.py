balance, balances = 0, []
for _ in range(int(input())):
    balance += int(input())
    balances.append(balance)
print(min(balances))
