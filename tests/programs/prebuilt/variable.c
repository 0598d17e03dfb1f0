/* Prints the variable that `rangekeeper run` may have set, and calls a library. */
#include <stdio.h>
#include <stdlib.h>

int left(void);

int main(void) {
    const char *value = getenv("NVTX_INJECTION64_PATH");
    puts(value ? value : "unset");
    left();
    return 0;
}
