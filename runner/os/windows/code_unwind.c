/* One step up a copied stack. For exceptions, every function that uses the stack lists what its
 * prologue does, last step first, and we undo those steps. The system's own unwinder would read
 * the stack at its old address. */
#include "runner/os/windows/code.h"

#include <stdlib.h>
#include <string.h>

#define MAX_CHAIN 32

enum operation {
    PUSH_REGISTER,
    ALLOCATE_LARGE,
    ALLOCATE_SMALL,
    SET_FRAME_POINTER,
    SAVE_REGISTER,
    SAVE_REGISTER_FAR,
    SAVE_VECTOR = 8,
    SAVE_VECTOR_FAR,
    PUSH_MACHINE_FRAME,
};

/* A function's list begins with this. Slots of two bytes follow: where a step ends in the prologue,
 * and its operation and operand. A step's further slots hold a number. */
struct prologue {
    uint8_t version : 3, flags : 5;
    uint8_t bytes, slot_count;
    uint8_t frame_register : 4, frame_offset : 4;
};

/* From the processor's numbers for registers to DWARF's. */
static uint64_t *register_of(struct code_thread *thread, unsigned number)
{
    static const uint8_t first_eight[] = { 0, 2, 1, 3, CODE_STACK_POINTER, 6, 4, 5 };
    return &thread->registers[number < COUNT(first_eight) ? first_eight[number] : number];
}

static bool read_image(const struct code *code, uint64_t offset, void *to, size_t bytes)
{
    if (offset > code->image.size || code->image.size - offset < bytes)
        return false;
    memcpy(to, code->image.data + offset, bytes);
    return true;
}

static bool pop(struct code_thread *thread, uint64_t *value)
{
    uint64_t top = thread->registers[CODE_STACK_POINTER];
    thread->registers[CODE_STACK_POINTER] += sizeof *value;
    return code_read_stack(thread, top, value);
}

static int compare_to_function(const void *offset, const void *entry)
{
    const RUNTIME_FUNCTION *function = entry;
    uint64_t wanted = *(const uint64_t *)offset;
    return wanted < function->BeginAddress ? -1 : wanted >= function->EndAddress;
}

/* NULL for a function that does not touch the stack. */
static const RUNTIME_FUNCTION *function_at(const struct code *code, uint64_t offset)
{
    IMAGE_DATA_DIRECTORY table =
        code_headers(code->image.data)
            ->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_EXCEPTION];
    if ((uint64_t)table.VirtualAddress + table.Size > code->image.size)
        return NULL;
    return bsearch(&offset, code->image.data + table.VirtualAddress,
                   table.Size / sizeof(RUNTIME_FUNCTION), sizeof(RUNTIME_FUNCTION),
                   compare_to_function);
}

/* Once a function has begun to pop its registers, its list no longer holds. The rest of the pops
 * are then carried out. False if it is not at that point. */
static bool finish_epilogue(const struct code *code, uint64_t offset, struct code_thread *thread)
{
    enum {
        HIGH_REGISTER = 0x41,
        POP = 0x58,
        RETURN = 0xc3
    };
    uint8_t next[2] = { 0 };
    bool has_popped = false;
    while (read_image(code, offset, next, sizeof next)) {
        bool is_high = next[0] == HIGH_REGISTER;
        unsigned number = next[is_high] - (unsigned)POP;
        if (number >= 8 || !pop(thread, register_of(thread, number + 8 * is_high)))
            break;
        offset += 1 + is_high;
        has_popped = true;
    }
    return has_popped || next[0] == RETURN;
}

static size_t further_slots(enum operation operation, unsigned operand)
{
    if (operation == ALLOCATE_LARGE)
        return operand ? 2 : 1;
    if (operation == SAVE_REGISTER_FAR || operation == SAVE_VECTOR_FAR)
        return 2;
    return operation == SAVE_REGISTER || operation == SAVE_VECTOR;
}

/* Undoes the steps that end within `done_bytes` of the function's start. */
static bool undo_steps(const struct prologue *prologue, const uint8_t *slots, uint64_t done_bytes,
                       struct code_thread *thread)
{
    uint64_t *top = &thread->registers[CODE_STACK_POINTER];
    uint64_t by_pointer =
        *register_of(thread, prologue->frame_register) - 16 * prologue->frame_offset;
    uint64_t frame = prologue->frame_register && done_bytes >= prologue->bytes ? by_pointer : *top;
    bool ok = true;
    for (size_t i = 0, further; ok && i < prologue->slot_count; i += 1 + further) {
        enum operation operation = slots[2 * i + 1] & 0xf;
        unsigned operand = slots[2 * i + 1] >> 4;
        further = further_slots(operation, operand);
        uint64_t bytes = 0;
        memcpy(&bytes, &slots[2 * i + 2], 2 * further);
        bytes *= further == 1 ? 8 : 1;

        if (slots[2 * i] > done_bytes)
            continue;
        if (operation == PUSH_REGISTER)
            ok = pop(thread, register_of(thread, operand));
        else if (operation == ALLOCATE_SMALL)
            *top += 8 * (operand + 1);
        else if (operation == ALLOCATE_LARGE)
            *top += bytes;
        else if (operation == SET_FRAME_POINTER)
            *top = by_pointer;
        else if (operation == SAVE_REGISTER || operation == SAVE_REGISTER_FAR)
            ok = code_read_stack(thread, frame + bytes, register_of(thread, operand));
        else
            ok = operation != PUSH_MACHINE_FRAME;
    }
    return ok;
}

/* A part of a function has a list of its own, followed by the entry of the part that it continues.
 */
static bool undo_prologues(const struct code *code, RUNTIME_FUNCTION function, uint64_t offset,
                           struct code_thread *thread)
{
    uint64_t done_bytes = offset - function.BeginAddress;
    for (size_t i = 0; i < MAX_CHAIN; i++, done_bytes = UINT64_MAX) {
        struct prologue prologue;
        uint8_t slots[2 * (UINT8_MAX + 3)] = { 0 };
        uint64_t first_slot = function.UnwindData + sizeof prologue;
        if (!read_image(code, function.UnwindData, &prologue, sizeof prologue) ||
            !read_image(code, first_slot, slots, 2 * prologue.slot_count) ||
            !undo_steps(&prologue, slots, done_bytes, thread))
            return false;
        if (!(prologue.flags & UNW_FLAG_CHAININFO))
            return true;
        size_t padded_count = prologue.slot_count + prologue.slot_count % 2;
        if (!read_image(code, first_slot + 2 * padded_count, &function, sizeof function))
            return false;
    }
    return false;
}

bool code_unwind(struct code *code, uint64_t offset, struct code_thread *thread)
{
    if (!code)
        return false;

    /* For a caller, the offset is one before its counter. Images begin at multiples of 64 KiB. */
    bool is_innermost = (uint16_t)offset == (uint16_t)thread->registers[CODE_PROGRAM_COUNTER];
    struct code_thread caller = *thread;
    const RUNTIME_FUNCTION *function = function_at(code, offset);
    bool is_at_return = !function || (is_innermost && finish_epilogue(code, offset, &caller)) ||
                        undo_prologues(code, *function, offset, &caller);
    if (!is_at_return || !pop(&caller, &caller.registers[CODE_PROGRAM_COUNTER]) ||
        caller.registers[CODE_STACK_POINTER] <= thread->registers[CODE_STACK_POINTER])
        return false;
    *thread = caller;
    return true;
}
