import sys


def key(person):
    _, sex, age, doctor, programmer = person
    woman, child, doctor, programmer = sex == "F", int(age) <= 12, doctor == "S", programmer == "S"
    return (not woman, not child, not doctor, not programmer), int(age)


people = [line.strip().split(";") for line in sys.stdin]
for position, person in enumerate(sorted(people, key=key), 1):
    print(position, person[0].strip())
