#include <stdio.h>

int main(void) {
    printf("6 pessoas morreram por ataque de tubarao!!\n")
    return 0;
}
