/* A budget that comes after the table of strings has overflowed. It may be for a text that is gone. */
#include "board.h"

#include <nvtx3/nvToolsExt.h>
#include <rangekeeper.h>

void on_timer(void) {}
void on_systick(void) {}

static uint32_t status_with_a_budget_for(const char *name)
{
    rangekeeper_set_budget(&(rangekeeper_budget){.size = sizeof(rangekeeper_budget), .name = name, .max_ns = 1000000});
    while (rangekeeper_poll() == RANGEKEEPER_MORE) {
    }
    return rangekeeper_status();
}

int main(void)
{
    rangekeeper_init(&(rangekeeper_config){.size = sizeof(rangekeeper_config), .sink = board_write_uart});
    if (status_with_a_budget_for("plan") != RANGEKEEPER_SUPERVISING)
        return 1;
    for (int index = 0; index < 26 * 26; index++)
        nvtxDomainRegisterStringA(NULL, (char[]){'s', (char)('a' + index / 26), (char)('a' + index % 26), 0});
    if (rangekeeper_status() != RANGEKEEPER_SUPERVISING)
        return 1;
    return status_with_a_budget_for("szz") != RANGEKEEPER_DEGRADED_CALL_LOST;
}
