/*
 * What each executable and shared library that times GPU work gets for itself: its exit handlers.
 *
 * A CUDA runtime that is unloaded or exits can destroy its contexts, by no call that is wrapped. Once
 * work has been timed it has registered its own exit handler, so ours runs first, also when only this
 * module is closed.
 */
#include "wrap.h"

#include <stdlib.h>

/* Null in an executable that is not position-independent. */
extern HIDDEN void *__dso_handle;
void __cxa_finalize(void *module);

/* The shared runtime is never unloaded, and nor would be a plugin to whose copy of these it was bound. */
#ifdef SHARED_RUNTIME
#pragma GCC visibility push(protected)
#else
#pragma GCC visibility push(default)
#endif
void rangekeeper_internal_cuda_leaving(void);
void rangekeeper_internal_cuda_loaded(void (*of_the_module)(void (*)(void)));
uint64_t rangekeeper_internal_cuda_begin(const char *name, handle stream);
#pragma GCC visibility pop

bool rangekeeper_internal_cuda_has_handler;
static bool has_any_handler;

/* Has a handler run when this module is closed, or at exit. */
HIDDEN void rangekeeper_internal_cuda_at_leaving(void (*handler)(void))
{
    __atomic_store_n(&has_any_handler, true, __ATOMIC_RELAXED);
    atexit(handler);
}

void rangekeeper_internal_cuda_add_handler(void)
{
    __atomic_store_n(&rangekeeper_internal_cuda_has_handler, true, __ATOMIC_RELAXED);
    rangekeeper_internal_cuda_at_leaving(rangekeeper_internal_cuda_leaving);
}

/* Protected, so that a module's spans come to its own copy. */
__attribute__((visibility("protected"))) uint64_t rangekeeper_cuda_begin_on(const char *name, handle stream)
{
    uint64_t span = rangekeeper_internal_cuda_begin(name, stream);
    harvest_before_leaving(span != 0);
    return span;
}

/* After the constructor of ffi/link/hook.c, which starts the library. */
__attribute__((constructor(102))) static void load(void)
{
    rangekeeper_internal_cuda_loaded(rangekeeper_internal_cuda_at_leaving);
}

/* A module's handlers run before its prioritised destructors. Those that one of these has caused
 * would be left behind, to be called when their code is gone, or when the log has ended. */
static void run_late_handlers(void)
{
    if (!__atomic_load_n(&has_any_handler, __ATOMIC_RELAXED))
        return;
    if (__dso_handle)
        __cxa_finalize(__dso_handle);
    else
        rangekeeper_internal_cuda_leaving();
}

/* After every destructor that a program may have. */
__attribute__((used, section(".fini_array.00100"))) static void (*const at_unloading)(void) = run_late_handlers;
