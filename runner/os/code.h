/* What a program's file says about an address in it: the functions and lines there, and how to get
 * from there to the caller. An offset is in the file on Linux, and in the loaded image on Windows.
 */
#ifndef RUNNER_OS_CODE_H
#define RUNNER_OS_CODE_H

#include "core/base/arena.h"
#include "core/base/error.h"

#include <stdio.h>

struct code;

/* Fails, saying why, on a system whose programs cannot be read. */
MUST_USE bool code_check_system(struct error *err);

/* Asked for a file that has no debug information here. Gives an open debug file, or NULL. */
typedef FILE *code_debug_finder(const char *build_id);
void code_set_debug_finder(code_debug_finder *find);

/* NULL if it cannot be read. Without `with_lines` no debug information is looked for. */
struct code *code_open(const char *path, bool with_lines);

/* Ends the use of all that were opened, and of their answers, so that the files can be replaced. */
void code_release(void);

bool code_has_lines(struct code *code);

struct code_frame {
    const char *function; /* without parameters or a clone's suffix; NULL if unknown */
    const char *file;     /* absolute where that is known; NULL without debug information */
    const char *declared_in;
    size_t line, first_line; /* the second is the function's */
};

/* The innermost function at that offset, and then those that it was inlined into. There
 * is always one. */
const struct code_frame *code_frames(struct code *code, uint64_t offset, size_t *count);

#define CODE_REGISTERS 17 /* by DWARF's numbers for x86-64 */
#define CODE_STACK_POINTER 7
#define CODE_PROGRAM_COUNTER 16

struct code_thread {
    uint64_t registers[CODE_REGISTERS];
    uint64_t stack_start; /* the address of the copy's first byte */
    struct bytes stack;
};

/* False if the copy does not hold it. */
bool code_read_stack(const struct code_thread *thread, uint64_t address, uint64_t *value);

/* Makes the registers those of the caller. `code` is NULL where no file is mapped. False at the
 * outermost function, and where the copy of the stack ends. */
bool code_unwind(struct code *code, uint64_t offset, struct code_thread *thread);

#endif
