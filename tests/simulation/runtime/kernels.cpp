// Launches, and the functions that nvcc's generated code calls.
#include "runtime.h"

// From a host function to its kernel.
static std::map<const void *, handle> &registered() {
    static auto *kernels = new std::map<const void *, handle>;
    return *kernels;
}

// The runtime takes a kernel's handle wherever it takes a host function.
static handle kernel_of(const void *function) {
    auto found = registered().find(function);
    if (found != registered().end()) return found->second;
    require(gpu().functions.find(function), INVALID_DEVICE_FUNCTION);
    return const_cast<void *>(function);
}

static const std::string &name_of(const void *function) { return gpu().functions[kernel_of(function)].name; }

// ---- Registration comes before main, and loads no driver ----

extern "C" void **__cudaRegisterFatBinary(void *) { return new void *; }
extern "C" void __cudaRegisterFatBinaryEnd(void **) {}
extern "C" void __cudaUnregisterFatBinary(void **) {}
extern "C" char __cudaInitModule(void **) { return 1; }

extern "C" void __cudaRegisterFunction(void **module, const char *function, char *, const char *name, int, void *, void *,
                                       void *, void *, int *) {
    call(__func__, [&] { registered()[function] = gpu().functions.add({nullptr, module, name}); });
}

extern "C" int __cudaGetKernel(handle *kernel, const void *function) {
    return call(__func__, [&] { *kernel = kernel_of(function); });
}

RUNTIME(cudaGetKernel, (handle *kernel, const void *function), *kernel = kernel_of(function))
RUNTIME(cudaGetFuncBySymbol, (handle *found, const void *function), *found = gpu().functions.add({current(), nullptr, name_of(function)}))
RUNTIME(cudaLibraryGetKernel, (handle *kernel, handle library, const char *name), *kernel = gpu().functions.add({nullptr, library, name}))

// ---- <<<>>> ----

static thread_local runtime_launch pushed;

extern "C" unsigned __cudaPushCallConfiguration(dimensions grid, dimensions block, size_t shared, handle stream) {
    pushed = {grid, block, shared, stream};
    return 0;
}

extern "C" int __cudaPopCallConfiguration(dimensions *grid, dimensions *block, size_t *shared, handle *stream) {
    *grid = pushed.gridDim, *block = pushed.blockDim, *shared = pushed.dynamicSmemBytes, *stream = pushed.stream;
    return SUCCESS;
}

#define PLAIN_LAUNCH(name)                                                                                                    \
    RUNTIME_ON_STREAM(name, (const void *function, dimensions grid, dimensions block, void **arguments, size_t, handle stream), \
                      launch(name_of(function), {grid, block, arguments}, on(stream)))

PLAIN_LAUNCH(cudaLaunchKernel)
PLAIN_LAUNCH(__cudaLaunchKernel)
PLAIN_LAUNCH(cudaLaunchCooperativeKernel)

RUNTIME_ON_STREAM(cudaLaunchKernelExC, (const runtime_launch *config, const void *function, void **arguments), {
    require(config, INVALID_VALUE);
    launch(name_of(function), {config->gridDim, config->blockDim, arguments}, on(config->stream));
})
