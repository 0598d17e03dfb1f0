/*
 * Resident memory under mlockall, with either library or with none. It prints no figure if the
 * process may not lock that much.
 */
#include <errno.h>
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "support/output.h"
#include "support/strict_run.h"

static double resident_bytes(void)
{
    FILE *memory = fopen("/proc/self/smaps_rollup", "r");
    double kib;
    CHECK(memory && fscanf(memory, "%*[^\n] Rss: %lf", &kib) == 1);
    fclose(memory);
    return kib * 1024;
}

int main(void)
{
#ifdef STRICT
    begin_run();
#endif
    nvtxRangePushA("locked");
    nvtxRangePop();
    if (mlockall(MCL_CURRENT | MCL_FUTURE) == 0)
        print_figure("resident bytes", resident_bytes());
    else
        CHECK(errno == EPERM || errno == ENOMEM || errno == EAGAIN);
#ifdef STRICT
    finish_run();
#endif
    if (getenv("RANGEKEEPER_OUT"))
        expect_in_log("locked", 1, 1, QUEUE_PATH);
    return EXIT_SUCCESS;
}
