/*
 * What each executable and shared library gets for itself. The functions that it names are
 * ordinary global symbols, so all modules of a process end up in the first runtime that is loaded.
 */
#include "note.h"

#define HIDDEN __attribute__((visibility("hidden")))

void rangekeeper_internal_load(void);

NOTE_WITH_ENTRIES(NOTE_HOOK);

HIDDEN const char rangekeeper_internal_anchor = 0;

/* These displace the weak null pointers in NVIDIA's headers. */
HIDDEN injection InitializeInjectionNvtx2_fnptr = rangekeeper_internal_inject;
HIDDEN injection InitializeInjectionNvtxExtension_fnptr = rangekeeper_internal_inject_extension;

__attribute__((constructor(101))) static void load(void)
{
    rangekeeper_internal_load();
}
