/*
 * The program behind `cargo xtask gpu-check`. Its argument is a case, or one of:
 *   cases    list them
 *   ptx      print the kernels
 *   device   name the GPU, or say in one line why there is none
 */
#include "cases.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    void (*run)(void);
} cases[] = {
    {"kernels", kernels_case}, {"streams", streams_case},   {"copies", copies_case},        {"graphs", graphs_case},
    {"capture", capture_case}, {"reset", reset_case},       {"contexts", contexts_case},    {"unseen-destroy", unseen_case},
    {"exit", exit_case},       {"cost", cost_case},
};
enum { CASES = sizeof cases / sizeof *cases };

static int name_device(void)
{
    char name[256] = "";
    int version;
    CUresult status = cuInit(0);
    if (status != CUDA_SUCCESS || (status = cuDeviceGet(&device, 0)) != CUDA_SUCCESS) {
        fprintf(stderr, "the CUDA driver has no usable GPU: error %d (%s)\n", (int)status, error_name(status));
        return NO_GPU;
    }
    CHECK(cuDeviceGetName(name, sizeof name - 1, device));
    CHECK(cuDriverGetVersion(&version));
    printf("%s, driver for CUDA %d.%d\n", name, version / 1000, version % 1000 / 10);
    return 0;
}

static int run_case(void (*run)(void))
{
    CHECK(cuInit(0));
    CHECK(cuDeviceGet(&device, 0));
    use_primary_context();
    run();
    if (gates_closed())
        expect_launches(kernel_names[GATE], gates_closed());
    return 0;
}

int main(int count, char **arguments)
{
    const char *wanted = count == 2 ? arguments[1] : "";
    /* What was printed before a crash tells how far the case came. */
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (strcmp(wanted, "device") == 0)
        return name_device();
    if (strcmp(wanted, "ptx") == 0)
        return fputs(PTX, stdout) < 0;
    if (strcmp(wanted, "cases") == 0) {
        for (int index = 0; index < CASES; index++)
            puts(cases[index].name);
        return 0;
    }
    for (int index = 0; index < CASES; index++) {
        if (strcmp(wanted, cases[index].name) == 0)
            return run_case(cases[index].run);
    }
    fail(__FILE__, __LINE__, "the argument must be a case, `cases`, `ptx` or `device`");
}
