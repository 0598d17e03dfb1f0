/*
 * On aarch64 an atomic update asks this flag whether the processor has LSE. Rust's precompiled
 * library would set it in a constructor that has no landing pad, and so faults under BTI.
 */
#include <stdbool.h>
#include <sys/auxv.h>

enum { HAS_LSE = 1 << 8 }; /* HWCAP_ATOMICS */

__attribute__((visibility("hidden"))) bool __aarch64_have_lse_atomics;

static void look_for_lse(void)
{
    __aarch64_have_lse_atomics = getauxval(AT_HWCAP) & HAS_LSE;
}

/* Before every constructor that a program may have. */
__attribute__((used, section(".init_array.00090"))) static void (*const at_load)(void) = look_for_lse;
