/* Small binaries to read and to damage. */
#ifndef TESTS_UNIT_BINARY_SAMPLES_H
#define TESTS_UNIT_BINARY_SAMPLES_H

#include "tests/unit/harness/test.h"

/* Runs a shell command in a folder that holds a.c, and returns the file `product` that it made. */
struct bytes sample_build(struct arena *arena, const char *command, const char *product);

#define SAMPLE_PE_COMMAND                                                                          \
    "clang --target=x86_64-windows-msvc -O2 -g -gcodeview -c a.c -o a.obj && "                     \
    "lld-link /entry:start /subsystem:console /debug a.obj"

/* A PE file as Microsoft's linker 14.44.35228 would write it for objects from the tool `product`,
 * with the four bytes of `tag` in its POGO entry. */
struct bytes sample_msvc(struct arena *arena, uint32_t product, const char *tag);

#endif
