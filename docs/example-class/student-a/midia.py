import sys

lines = sys.stdin.read().splitlines()
while lines:
    size = 2 * int(lines[0])
    case, lines = lines[1 : size + 1], lines[size + 1 :]
    shocks = [int(numbers.split()[1]) for numbers in case[1::2]]
    at = 2 * shocks.index(max(shocks))
    deaths = case[at + 1].split()[0]
    print(deaths, "pessoa morreu" if deaths == "1" else "pessoas morreram", f"por {case[at]}!!")
