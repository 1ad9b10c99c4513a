/* The usual solution: scanf, printf and a binary Fenwick tree. */
#include <stdio.h>

#define KEYS 65536
static int tree[KEYS + 1];

int main(void) {
    int count, d, m, y, asks, asked = 0;
    scanf("%d %d/%d/%d", &count, &d, &m, &y);
    int today = y * 372 + m * 31 + d;
    while (count--) {
        scanf("%d %d/%d/%d", &asks, &d, &m, &y);
        int old = today - (y * 372 + m * 31 + d);
        int key = old < 7 * 372 ? old + 1 : KEYS - old, ahead = 0;
        for (int i = key; i > 0; i -= i & -i) ahead += tree[i];
        for (int i = key; i <= KEYS; i += i & -i) tree[i]++;
        if (asks) printf("#%d: %d\n", ++asked, ahead);
    }
    return 0;
}
