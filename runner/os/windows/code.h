/* A program or a DLL, laid out as the loader would. Shared by the files that implement
 * runner/os/code.h. */
#ifndef RUNNER_OS_WINDOWS_CODE_H
#define RUNNER_OS_WINDOWS_CODE_H

#include "core/base/table.h"
#include "runner/os/code.h"
#include "runner/os/windows/win32.h"

struct code {
    struct arena arena;
    const char *path;
    struct bytes image;
    struct code *next; /* of all that are open */

    /* Where DbgHelp has the module, in a session whose handle is this struct's address; or 0. */
    uint64_t symbols_base;
    bool has_lines;
    struct table frame_numbers; /* what has been looked up, by offset */
    struct frame_list *frames;
};

const IMAGE_NT_HEADERS64 *code_headers(const uint8_t *image);

/* Loads the module's PDB, if it has one. */
void code_open_symbols(struct code *code);
void code_close_symbols(struct code *code);

#endif
