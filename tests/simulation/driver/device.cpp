// What a device says of itself, and its memory, which is the host's.
#include "../simulation.h"
#include "driver.h"

#include <cstdio>
#include <cstdlib>

// For a program that cannot call simulation_inject: SIMULATION_INJECT="function good_calls status".
[[maybe_unused]] static const bool is_injected = [] {
    static char function[64];
    unsigned good_calls;
    int status;
    const char *wish = getenv("SIMULATION_INJECT");
    if (!wish || sscanf(wish, "%63s %u %d", function, &good_calls, &status) != 3) return false;
    simulation_inject(function, good_calls, status);
    return true;
}();

// These two work before cuInit.
extern "C" int cuDriverGetVersion(int *version) {
    return call(__func__, [&] { *version = 12090; });
}

extern "C" int cuGetErrorName(int status, const char **name) {
    return call(__func__, [&] {
        *name = status == 100 ? "CUDA_ERROR_NO_DEVICE" : nullptr;
        require(*name, INVALID_VALUE);
    });
}

// By CUdevice_attribute. The peaks are 512 GFLOP/s, and 32 GB/s of device memory.
static int attribute(int which) {
    switch (which) {
    case 13: return 1000000; // CLOCK_RATE, in kHz
    case 16: return 4;       // MULTIPROCESSOR_COUNT
    case 18: return 0;       // INTEGRATED
    case 36: return 2000000; // MEMORY_CLOCK_RATE, in kHz
    case 37: return 64;      // GLOBAL_MEMORY_BUS_WIDTH
    case 75: return 8;       // COMPUTE_CAPABILITY_MAJOR
    case 76: return 0;       // COMPUTE_CAPABILITY_MINOR
    case 115: return 0;      // MEMORY_POOLS_SUPPORTED
    default: throw INVALID_VALUE;
    }
}

DRIVER(cuDeviceGetAttribute, (int *value, int which, int), *value = attribute(which))
DRIVER(cuDeviceGetName, (char *name, int space, int), snprintf(name, space, "Simulated GPU"))
DRIVER(cuDeviceGetPCIBusId, (char *id, int space, int), snprintf(id, space, "FFFF:FF:1F.7"))
DRIVER(cuMemGetInfo_v2, (size_t *free, size_t *total), current(); *free = *total = 128 << 20)
DRIVER(cuGraphGetNodes, (handle graph, handle *nodes, size_t *count), require(!nodes, INVALID_VALUE); *count = gpu().graphs[graph].nodes)

// Nothing is ever freed.
static void *allocate(size_t bytes) {
    current();
    check_captures();
    require(bytes > 0, INVALID_VALUE);
    return calloc(1, bytes);
}

DRIVER(cuMemAlloc_v2, (void **address, size_t bytes), *address = allocate(bytes))
DRIVER(cuMemAllocHost_v2, (void **address, size_t bytes), *address = allocate(bytes))

DRIVER(cuMemcpyDtoH_v2, (void *to, const void *from, size_t bytes), {
    copy(LEGACY, bytes, to, from);
    wait_until(enqueue(LEGACY, 0));
})
