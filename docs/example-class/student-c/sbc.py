while True:
    try:
        n = int(input("Digite: "))
    except EOFError:
        break
    events = [(input(), *map(int, input().split())) for _ in range(n)]
    cause, deaths, _ = sorted(events, key=lambda event: event[2])[-1]
    print(f"{deaths} pessoa{' morreu' if deaths == 1 else 's morreram'} por {cause}!!")
