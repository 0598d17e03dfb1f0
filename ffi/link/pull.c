/*
 * The linker script names this object, so every link has it. Its one reference pulls hook.c out of
 * the archive; NVIDIA's headers define the hooks weakly, so nothing else would. The anchor is
 * hidden so that another module's cannot satisfy it: each executable and shared library needs
 * hooks of its own.
 */
extern const char rangekeeper_internal_anchor __attribute__((visibility("hidden")));

__attribute__((used)) static const char *const pull = &rangekeeper_internal_anchor;
