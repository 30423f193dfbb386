/* An ELF file as libdw has opened it. Shared by the files that implement runner/os/code.h. */
#ifndef RUNNER_OS_LINUX_CODE_H
#define RUNNER_OS_LINUX_CODE_H

#include "core/base/table.h"
#include "runner/os/code.h"

#include <elfutils/libdwfl.h>

struct code {
    struct arena arena;
    Dwfl *session;
    Dwfl_Module *module;
    bool with_lines;

    /* What has been looked up, by offset. */
    struct table frame_numbers, rule_numbers;
    struct frame_list *frames;
    Dwarf_Frame **rules;

    struct unit_range *units; /* NULL until lines are first asked for */
    size_t unit_count;
};

/* The address that libdwfl gives to an offset in the file; 0 if it is in no segment. */
Dwarf_Addr code_address(const struct code *code, uint64_t offset);

#endif
