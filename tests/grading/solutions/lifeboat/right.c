/* Names keep their padding, and qsort puts full ties in any order. */
#include <stdio.h>
#include <stdlib.h>

struct person { char name[100]; int key; } people[500];

static int by_key(const void *a, const void *b) {
    return ((const struct person *)a)->key - ((const struct person *)b)->key;
}

int main(void) {
    int count = 0, age;
    char sex, doctor, programmer;
    while (count < 500 && scanf(" %[^;];%c;%d;%c;%c", people[count].name, &sex, &age, &doctor, &programmer) == 5)
        people[count++].key = ((sex != 'F') * 8 + (age > 12) * 4 + (doctor != 'S') * 2 + (programmer != 'S')) * 1000 + age;
    qsort(people, count, sizeof *people, by_key);
    for (int i = 0; i < count; i++) printf("%d %s\n", i + 1, people[i].name);
    return 0;
}
