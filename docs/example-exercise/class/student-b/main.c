#include <stdio.h>

int main(void) {
    int days, amount, balance = 0, lowest = 0;
    scanf("%d", &days);
    while (days--) {
        scanf("%d", &amount);
        balance += amount;
        if (balance < lowest) lowest = balance;
    }
    printf("%d\n", lowest);
}
