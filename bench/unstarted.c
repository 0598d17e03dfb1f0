/*
 * A pair in a program that links -lrangekeeper and leaves RANGEKEEPER_OUT unset. A second run with
 * it set shows that the calls were there to be recorded. The argument is the rounds.
 */
#include <nvtx3/nvToolsExt.h>
#include <stdlib.h>

#include "support/harness.h"

static const char name[] = "perception/lidar/cluster";

PAIR(plain, nvtxRangePushA(name); WORK(); nvtxRangePop());

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    const struct bench_case cases[] = {{"floor", &floor_pair, NULL}, {"plain", &plain, NULL}};
    run_warm(cases, COUNT_OF(cases), strtoul(argv[1], NULL, 10));
    if (getenv("RANGEKEEPER_OUT"))
        expect_in_log(name, 1, plain.done(), ANY_PATH);
    return EXIT_SUCCESS;
}
