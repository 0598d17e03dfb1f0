/*
 * The ELF notes by which `rangekeeper check` and the injected runtime know what a file was linked
 * with. Unlike a symbol, a note survives strip and --gc-sections, and needs no -rdynamic. The
 * numbers are in shipped files, so they never change.
 */
#ifndef RANGEKEEPER_NOTE_H
#define RANGEKEEPER_NOTE_H

#include <stdint.h>

/* A hook says which library it came with, because the linker may bind it to another's runtime. */
#ifdef STRICT_LIBRARY
#define NOTE_HOOK 3
#define NOTE_RUNTIME 4
#else
#define NOTE_HOOK 1
#define NOTE_RUNTIME 2
#endif
#define NOTE_SHARED_RUNTIME 5

/* Without the alignment, the compiler may choose a greater one, which changes how notes are read. */
#define NOTE(kind)                                                                                 \
    __attribute__((used, section(".note.rangekeeper"), aligned(4))) static const struct {          \
        uint32_t owner_size, description_size, type;                                               \
        char owner[12];                                                                            \
    } note = {12, 0, kind, "Rangekeeper"}

typedef int (*injection)(void *);

int rangekeeper_internal_inject(void *get_export_table);
int rangekeeper_internal_inject_extension(void *module);

/*
 * A note that leads to the two functions, as the loader has bound them for this file. A note is
 * read-only, so it holds a distance and not an address. C cannot state that.
 */
#define NOTE_WITH_ENTRIES(kind)                                                                    \
    __attribute__((used)) static const injection entries[2] __asm__("rangekeeper_entries") = {     \
        rangekeeper_internal_inject, rangekeeper_internal_inject_extension};                       \
    __asm__(".pushsection .note.rangekeeper,\"a\",%note\n"                                         \
            ".balign 4\n"                                                                          \
            ".long 12, 8, " NOTE_TEXT(kind) "\n"                                                   \
            ".asciz \"Rangekeeper\"\n"                                                             \
            ".quad rangekeeper_entries - .\n"                                                      \
            ".popsection")
#define NOTE_TEXT(number) #number

#endif
