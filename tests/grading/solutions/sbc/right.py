import sys

lines = iter(sys.stdin.read().splitlines())
for count in lines:
    events = []
    for _ in range(int(count)):
        cause = next(lines)
        deaths, shock = map(int, next(lines).split())
        events.append((cause, deaths, shock))
    cause, deaths, shock = max(events, key=lambda event: event[2])
    verb = "pessoa morreu" if deaths == 1 else "pessoas morreram"
    print(f"{deaths} {verb} por {cause}!!")
