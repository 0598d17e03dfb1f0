/* The libraries' ranges nest in the executable's only if all three share one state. */
#include <nvtx3/nvToolsExt.h>

int left(void), right(void);

int main(void) {
    int levels = 0;
    for (int i = 0; i < 100; i++) {
        nvtxRangePushA("main");
        levels += left() + left() + right() + right() + right();
        nvtxRangePop();
    }
    return levels != 500;
}
