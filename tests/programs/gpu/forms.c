/* Every wrapped call that launches, copies or names. Each runs on the null stream and on another. */
#include "gpu.h"

static handle driver_function(const char *name) {
    static handle module;
    handle function;
    SUCCEEDS(cudaSetDevice(0));
    if (!module) SUCCEEDS(cuModuleLoadData(&module, ""));
    SUCCEEDS(cuModuleGetFunction(&function, module, name));
    return function;
}

static handle new_library(void) {
    handle library;
    SUCCEEDS(cuLibraryLoadData(&library, "", NULL, NULL, 0, NULL, NULL, 0));
    return library;
}

/* Runs a call, in which `stream` is a variable. The blocking stream is kept busy, so that events on the
 * legacy stream around work on the thread's own would take in that time too. */
#define ON_BOTH_STREAMS(call)                                                 \
    for (int turn = 0; turn < 2; turn++) {                                    \
        handle stream = turn ? new_stream(NON_BLOCKING) : NULL;               \
        SUCCEEDS(__real_cudaMemcpyAsync(NULL, NULL, 8 * MS, 0, busy_stream())); \
        SUCCEEDS(call);                                                       \
        simulation_finish();                                                  \
    }

#define BOTH_FORMS(form, name) \
    ON_BOTH_STREAMS(form(name)) ON_BOTH_STREAMS(form(name##_ptsz))

int __real_cudaMemcpyAsync(void *to, const void *from, size_t bytes, int kind, handle stream);

static handle busy_stream(void) {
    static handle stream;
    return stream ? stream : (stream = new_stream(BLOCKING));
}

/* ---- Each kernel has the name of its call, and takes 6 us ---- */

static const struct dimensions GRID = {10, 20, 5}, BLOCK = {1, 2, 3};

static handle kernel_handle(const char *name) {
    handle found;
    SUCCEEDS(__cudaGetKernel(&found, kernel(name)));
    return found;
}

#define BY_FUNCTION(name) name(kernel(#name), GRID, BLOCK, NULL, 0, stream)
#define BY_HANDLE(name) name(kernel_handle(#name), GRID, BLOCK, NULL, 0, stream)
#define BY_CONFIG(name) name(&(struct runtime_launch){GRID, BLOCK, 0, stream}, kernel(#name), NULL)
#define BY_DRIVER(name) name(driver_function(#name), 10, 20, 5, 1, 2, 3, 0, stream, NULL, NULL)
#define COOPERATIVELY(name) name(driver_function(#name), 10, 20, 5, 1, 2, 3, 0, stream, NULL)
#define BY_DRIVER_CONFIG(name) name(&(struct driver_launch){{10, 20, 5, 1, 2, 3}, stream}, driver_function(#name), NULL, NULL)

SCENARIO(kernels) {
    BOTH_FORMS(BY_FUNCTION, cudaLaunchKernel)
    BOTH_FORMS(BY_FUNCTION, cudaLaunchCooperativeKernel)
    BOTH_FORMS(BY_HANDLE, __cudaLaunchKernel)
    BOTH_FORMS(BY_CONFIG, cudaLaunchKernelExC)
    BOTH_FORMS(BY_DRIVER, cuLaunchKernel)
    BOTH_FORMS(COOPERATIVELY, cuLaunchCooperativeKernel)
    BOTH_FORMS(BY_DRIVER_CONFIG, cuLaunchKernelEx)
}

/* ---- Graphs ---- */

static handle named_graph(const char *name) {
    handle graph = graph_lasting(6 * US);
    CHECK_EQ(rangekeeper_cuda_name_graph(graph, name), RANGEKEEPER_OK);
    return graph;
}

#define AS_GRAPH(name) name(named_graph(#name), stream)

SCENARIO(graphs) {
    BOTH_FORMS(AS_GRAPH, cudaGraphLaunch)
    BOTH_FORMS(AS_GRAPH, cuGraphLaunch)
    CHECK_EQ(rangekeeper_cuda_name_graph(NULL, "name"), RANGEKEEPER_ERROR_ARGUMENT);
    CHECK_EQ(rangekeeper_cuda_name_graph((handle)1, NULL), RANGEKEEPER_ERROR_ARGUMENT);
}

/* The simulation gives a destroyed graph's handle to the next one. */
SCENARIO(graphs_with_one_handle) {
    int (*const destroy[])(handle) = {cudaGraphExecDestroy, cuGraphExecDestroy, cudaGraphExecDestroy};
    handle stream = new_stream(BLOCKING), graph, executable, first = NULL;
    SUCCEEDS(cudaStreamBeginCapture(stream, GLOBAL_MODE));
    launch(kernel("a"), 2 * US, stream);
    launch(kernel("b"), 3 * US, stream);
    SUCCEEDS(cudaStreamEndCapture(stream, &graph));
    for (int number = 1; number <= 3; number++) {
        SUCCEEDS(cudaGraphInstantiate(&executable, graph, 0));
        CHECK_EQ(executable, first = first ? first : executable);
        for (int i = 0; i < number; i++) SUCCEEDS(cudaGraphLaunch(executable, stream));
        SUCCEEDS(destroy[number - 1](executable));
    }
    simulation_finish();
}

/* ---- Each copy has 48,000 bytes, and runs in a range with the name of its call ---- */

enum { BYTES = 48000 };
static char source[BYTES] = "bytes", target[BYTES];
#define FROM (device_address) source
#define TO (device_address) target

static int popping(int result) { return nvtxRangePop(), result; }
#define IN_RANGE(name, ...) (nvtxRangePushA(#name), popping(name(__VA_ARGS__, stream)))

#define FLAT(name) IN_RANGE(name, target, source, BYTES, HOST_TO_HOST)
#define PITCHED(name) IN_RANGE(name, target, 512, source, 512, 480, 100, DEVICE_TO_DEVICE)
#define SOLID(name) IN_RANGE(name, &(struct runtime_copy_3d){.extent = {480, 20, 5}, .kind = INFERRED})
#define TO_SYMBOL(name) IN_RANGE(name, target, source, BYTES, 0, HOST_TO_DEVICE)
#define FROM_SYMBOL(name) IN_RANGE(name, target, source, BYTES, 0, DEVICE_TO_HOST)
#define ADDRESSES(name) IN_RANGE(name, TO, FROM, BYTES)
#define UPLOAD(name) IN_RANGE(name, TO, source, BYTES)
#define DOWNLOAD(name) IN_RANGE(name, target, FROM, BYTES)
#define BETWEEN_CONTEXTS(name) IN_RANGE(name, TO, NULL, FROM, NULL, BYTES)
#define DRIVER_PITCHED(name) \
    IN_RANGE(name, &(struct driver_copy_2d){.srcMemoryType = HOST_MEMORY, .dstMemoryType = DEVICE_MEMORY, .WidthInBytes = 480, .Height = 100})
#define DRIVER_SOLID(name) \
    IN_RANGE(name, &(struct driver_copy_3d){.srcMemoryType = DEVICE_MEMORY, .dstMemoryType = HOST_MEMORY, .WidthInBytes = 480, .Height = 20, .Depth = 5})

SCENARIO(copies) {
    BOTH_FORMS(FLAT, cudaMemcpyAsync)
    BOTH_FORMS(PITCHED, cudaMemcpy2DAsync)
    BOTH_FORMS(SOLID, cudaMemcpy3DAsync)
    BOTH_FORMS(TO_SYMBOL, cudaMemcpyToSymbolAsync)
    BOTH_FORMS(FROM_SYMBOL, cudaMemcpyFromSymbolAsync)
    ON_BOTH_STREAMS(IN_RANGE(cudaMemcpyPeerAsync, target, 1, source, 0, BYTES))
    BOTH_FORMS(ADDRESSES, cuMemcpyAsync)
    BOTH_FORMS(UPLOAD, cuMemcpyHtoDAsync_v2)
    BOTH_FORMS(DOWNLOAD, cuMemcpyDtoHAsync_v2)
    BOTH_FORMS(ADDRESSES, cuMemcpyDtoDAsync_v2)
    BOTH_FORMS(BETWEEN_CONTEXTS, cuMemcpyPeerAsync)
    BOTH_FORMS(DRIVER_PITCHED, cuMemcpy2DAsync_v2)
    BOTH_FORMS(DRIVER_SOLID, cuMemcpy3DAsync_v2)
    CHECK_EQ(strcmp(target, "bytes"), 0);
}

/* ---- The other ways to a kernel's handle. A name's buffer does not outlive its call. ---- */

static void launch_by_driver(handle function) {
    SUCCEEDS(cuLaunchKernel(function, 6 * US, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
}

int __real_cuModuleGetFunction(handle *function, handle module, const char *name);
int __real_cuLibraryGetKernel(handle *kernel, handle library, const char *name);

SCENARIO(handles) {
    handle found[7], module;
    char name[32];
    SUCCEEDS(cudaGetKernel(&found[0], kernel("cudaGetKernel")));
    SUCCEEDS(cudaGetFuncBySymbol(&found[1], kernel("cudaGetFuncBySymbol")));
    SUCCEEDS(cudaLibraryGetKernel(&found[2], new_library(), strcpy(name, "cudaLibraryGetKernel")));
    SUCCEEDS(cuLibraryGetKernel(&found[3], new_library(), strcpy(name, "cuLibraryGetKernel")));
    SUCCEEDS(cuLibraryGetKernel(&found[4], new_library(), strcpy(name, "cuKernelGetFunction")));
    SUCCEEDS(cuKernelGetFunction(&found[4], found[4]));
    SUCCEEDS(cuModuleLoadData(&module, ""));
    SUCCEEDS(__real_cuModuleGetFunction(&found[5], module, strcpy(name, "function_of_prebuilt_code")));
    SUCCEEDS(__real_cuLibraryGetKernel(&found[6], new_library(), strcpy(name, "kernel_of_prebuilt_code")));
    memset(name, 0, sizeof name);
    launch(found[0], 6 * US, NULL);
    launch(found[2], 6 * US, NULL);
    for (int i = 0; i < 7; i++)
        if (i != 0 && i != 2) launch_by_driver(found[i]);
    simulation_finish();
}
