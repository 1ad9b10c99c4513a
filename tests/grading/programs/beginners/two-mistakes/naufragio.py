import sys

pessoas = []
for linha in sys.stdin:
    if not linha.strip():
        continue
    nome, sexo, idade, med, prog = linha.strip().split(";")[:5]
    idade = int(idade)
    pessoas.append((sexo != "F", idade >= 12, med != "S", prog != "S", str(idade), nome.strip()))
pessoas.sort()
for i, p in enumerate(pessoas):
    print(i + 1, p[5])
