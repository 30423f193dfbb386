#include "runner/os/code.h"

#include <string.h>

bool code_read_stack(const struct code_thread *thread, uint64_t address, uint64_t *value)
{
    uint64_t at = address - thread->stack_start;
    if (at >= thread->stack.size || thread->stack.size - at < sizeof *value)
        return false;
    memcpy(value, thread->stack.data + at, sizeof *value);
    return true;
}
