#include <stdio.h>

int counts[50000];

int main(void) {
    int n, d, m, y, q, question = 0;
    scanf("%d %d/%d/%d", &n, &d, &m, &y);
    int today = y * 365 + m * 30 + d;
    while (scanf("%d %d/%d/%d", &q, &d, &m, &y) == 4) {
        int days = today - (y * 365 + m * 30 + d), total = 0;
        int place = days / 365 <= 6 ? days + 1 : 49999 - days;
        for (int i = place; i; i &= i - 1) total += counts[i];
        for (int i = place; i < 50000; i += i & -i) counts[i]++;
        if (q) printf("#%d: %d\n", ++question, total);
    }
    return 0;
}
