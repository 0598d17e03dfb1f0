/* The shared runtime has no hook, which would start it at load, but is to be found like one. */
#include "note.h"

NOTE_WITH_ENTRIES(NOTE_SHARED_RUNTIME);
