#include <stdio.h>
#include <string.h>

int main(void) {
    int count;
    while (scanf("%d", &count) == 1) {
        char cause[128], best[128];
        int deaths, shock, best_deaths = 0, best_shock = 0;
        for (int i = 0; i < count; i++) {
            scanf(" %[^\n]", cause);
            scanf("%d %d", &deaths, &shock);
            if (shock > best_shock) {
                best_shock = shock;
                best_deaths = deaths;
                strcpy(best, cause);
            }
        }
        printf("%d %s por %s!!\n", best_deaths, best_deaths == 1 ? "pessoa morreu" : "pessoas morreram", best);
    }
    return 0;
}
