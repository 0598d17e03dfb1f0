/* A shared library or plugin, whose one function and kernel are called NAME. */
#include "cuda_api.h"

#define QUOTE(name) #name
#define TEXT(name) QUOTE(name)

static char function;

__attribute__((constructor)) static void register_kernel(void) {
    __cudaRegisterFunction(NULL, &function, TEXT(NAME), TEXT(NAME), -1, NULL, NULL, NULL, NULL, NULL);
}

int NAME(void) {
    return cudaLaunchKernel(&function, (struct dimensions){1000, 1, 1}, (struct dimensions){1, 1, 1}, NULL, 0, NULL);
}
