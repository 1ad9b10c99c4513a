while True:
    try:
        x = int(input("Digite o número de eventos: "))
    except EOFError:
        break
    maior = 0
    for i in range(x):
        causa = input(f"Causa do evento {i + 1}: ")
        n, s = map(int, input("Mortes e SBC: ").split())
        if s > maior:
            maior, mortes, melhor = s, n, causa
    if mortes == 1:
        print(f"1 pessoa morreu por {melhor}!!")
    else:
        print(f"{mortes} pessoas morreram por {melhor}!!")
