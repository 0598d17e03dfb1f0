/*
 * What the shared runtime would get from the start files and the static part of glibc. Many systems
 * build those without control-flow protection, and one such input costs the whole file its marking.
 */
#define _GNU_SOURCE
#include <sys/syscall.h>
#include <unistd.h>

#define HIDDEN __attribute__((visibility("hidden")))

typedef void handler(void);

HIDDEN void *__dso_handle = &__dso_handle;

void __cxa_finalize(void *module);

__attribute__((destructor)) static void run_exit_handlers(void)
{
    __cxa_finalize(__dso_handle);
}

#ifdef __GLIBC__
int __cxa_atexit(handler *function, void *argument, void *module);
int __register_atfork(handler *before, handler *in_parent, handler *in_child, void *module);

HIDDEN int atexit(handler *function)
{
    return __cxa_atexit(function, NULL, __dso_handle);
}

HIDDEN int pthread_atfork(handler *before, handler *in_parent, handler *in_child)
{
    return __register_atfork(before, in_parent, in_child, __dso_handle);
}

#if !__GLIBC_PREREQ(2, 33)
HIDDEN int fstatat(int folder, const char *path, void *status, int flags)
{
    return (int)syscall(SYS_newfstatat, folder, path, status, flags);
}
#endif
#endif
