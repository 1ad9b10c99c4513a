import sys

crew = []
for line in sys.stdin:
    name, sex, age, doctor, programmer = line.strip().split(";")
    crew.append((sex == "M", int(age) > 12, doctor == "N", programmer == "N", int(age), name))
for position, person in enumerate(sorted(crew), 1):
    print(position, person[-1])
