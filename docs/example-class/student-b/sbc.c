#include <stdio.h>

int main(void) {
    char causes[9][101];
    int n, deaths[9], shocks[9];
    while (scanf("%d", &n) == 1) {
        int best = 0;
        for (int i = 0; i < n; i++) {
            scanf(" %[^\n] %d %d", causes[i], &deaths[i], &shocks[i]);
            if (shocks[i] > shocks[best]) best = i;
        }
        if (deaths[n - 1] == 1) printf("%d pessoa morreu por %s!!\n", deaths[best], causes[best]);
        else printf("%d pessoas morreram por %s!!\n", deaths[best], causes[best]);
    }
    return 0;
}
