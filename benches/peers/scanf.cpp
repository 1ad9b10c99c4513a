// clinic_queue as a judge usually sees it: scanf, printf and the textbook Fenwick tree.
#include <cstdio>

constexpr int KEYS = 1 << 16;
static int tree[KEYS + 1];

int main() {
    int people, day, month, year, asks, asked = 0;
    if (std::scanf("%d %d/%d/%d", &people, &day, &month, &year) != 4) return 1;
    const int today = year * 372 + month * 31 + day;
    while (std::scanf("%d %d/%d/%d", &asks, &day, &month, &year) == 4) {
        const int old = today - (year * 372 + month * 31 + day);
        const int key = old < 7 * 372 ? old + 1 : KEYS - old;
        if (asks) {
            int ahead = 0;
            for (int i = key; i > 0; i -= i & -i) ahead += tree[i];
            std::printf("#%d: %d\n", ++asked, ahead);
        }
        for (int i = key; i <= KEYS; i += i & -i) tree[i]++;
    }
}
