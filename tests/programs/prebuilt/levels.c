/* Prints what the pops of two libraries return. */
#include <stdio.h>

int left(void), right(void);

int main(void) {
    printf("levels %d %d\n", left(), right());
    return 0;
}
