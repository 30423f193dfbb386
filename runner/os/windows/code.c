/* Programs are not sampled on Windows, so nothing gets past code_check_system. */
#include "runner/os/code.h"

bool code_check_system(struct error *err)
{
    return fail(err, ERR_USAGE, "sampling needs x86-64 Linux");
}

void code_set_debug_finder(code_debug_finder *find)
{
    (void)find;
}

struct code *code_open(const char *path, bool with_lines)
{
    (void)path, (void)with_lines;
    return NULL;
}

bool code_has_lines(struct code *code)
{
    (void)code;
    return false;
}

const struct code_frame *code_frames(struct code *code, uint64_t offset, size_t *count)
{
    static const struct code_frame unknown;
    (void)code, (void)offset;
    *count = 1;
    return &unknown;
}

bool code_unwind(struct code *code, uint64_t offset, struct code_thread *thread)
{
    (void)code, (void)offset, (void)thread;
    return false;
}
