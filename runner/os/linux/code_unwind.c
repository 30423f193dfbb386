/* One step up a copied stack, by the rules that compilers leave for exceptions. libdw finds the
 * rule for an address; it is kept, since samples meet the same addresses again and again. */
#include "runner/os/linux/code.h"

#include <dwarf.h>

#define FRAME_POINTER 6

static Dwarf_Frame *rule_at(struct code *code, uint64_t offset)
{
    size_t known = code->rule_numbers.count;
    size_t number = table_intern(&code->arena, &code->rule_numbers, &offset, sizeof offset);
    if (number < known)
        return code->rules[number];

    Dwarf_Addr address = code_address(code, offset), bias = 0;
    Dwarf_Frame *rule = NULL;
    Dwarf_CFI *table = dwfl_module_eh_cfi(code->module, &bias);
    if ((!table || dwarf_cfi_addrframe(table, address - bias, &rule) != 0) && code->with_lines) {
        table = dwfl_module_dwarf_cfi(code->module, &bias);
        if (table)
            dwarf_cfi_addrframe(table, address - bias, &rule);
    }
    return *arena_push(&code->arena, code->rules, known) = rule;
}

/* Compilers write only expressions that need one value at a time. */
static bool evaluate(const struct code_thread *thread, const Dwarf_Op *steps, size_t count,
                     uint64_t frame_address, uint64_t *value)
{
    for (const Dwarf_Op *step = steps; step < steps + count; step++) {
        if (step->atom == DW_OP_call_frame_cfa)
            *value = frame_address;
        else if (step->atom == DW_OP_plus_uconst)
            *value += step->number;
        else if (step->atom == DW_OP_bregx && step->number < CODE_REGISTERS)
            *value = thread->registers[step->number] + step->number2;
        else if (step->atom >= DW_OP_breg0 && step->atom < DW_OP_breg0 + CODE_REGISTERS)
            *value = thread->registers[step->atom - DW_OP_breg0] + step->number;
        else if (step->atom != DW_OP_deref || !code_read_stack(thread, *value, value))
            return false;
    }
    return count > 0;
}

static bool restore(const struct code_thread *thread, Dwarf_Frame *rule, int number,
                    uint64_t frame_address, uint64_t *value)
{
    Dwarf_Op room[3], *steps;
    size_t count;
    uint64_t address = 0;
    return dwarf_frame_register(rule, number, room, &steps, &count) == 0 &&
           evaluate(thread, steps, count, frame_address, &address) &&
           code_read_stack(thread, address, value);
}

static bool step_by_rule(Dwarf_Frame *rule, const struct code_thread *thread, uint64_t *caller)
{
    static const int kept_across_calls[] = { 3, FRAME_POINTER, 12, 13, 14, 15 };
    Dwarf_Op *steps;
    size_t count;
    uint64_t frame_address = 0;
    if (dwarf_frame_cfa(rule, &steps, &count) != 0)
        return false;

    /* The linker's stubs have the one long expression. They have pushed nothing yet. */
    if (!evaluate(thread, steps, count, 0, &frame_address))
        frame_address = thread->registers[CODE_STACK_POINTER] + sizeof *caller;
    for (size_t i = 0; i < COUNT(kept_across_calls); i++)
        restore(thread, rule, kept_across_calls[i], frame_address, &caller[kept_across_calls[i]]);
    caller[CODE_STACK_POINTER] = frame_address;
    return restore(thread, rule, CODE_PROGRAM_COUNTER, frame_address,
                   &caller[CODE_PROGRAM_COUNTER]);
}

/* For the kernel's own library, and most code that is made at run time. */
static bool step_by_frame_pointer(const struct code_thread *thread, uint64_t *caller)
{
    uint64_t frame = thread->registers[FRAME_POINTER];
    caller[CODE_STACK_POINTER] = frame + 2 * sizeof frame;
    return code_read_stack(thread, frame, &caller[FRAME_POINTER]) &&
           code_read_stack(thread, frame + sizeof frame, &caller[CODE_PROGRAM_COUNTER]);
}

bool code_unwind(struct code *code, uint64_t offset, struct code_thread *thread)
{
    struct code_thread caller = *thread;
    Dwarf_Frame *rule = code ? rule_at(code, offset) : NULL;
    bool stepped = rule ? step_by_rule(rule, thread, caller.registers)
                        : step_by_frame_pointer(thread, caller.registers);
    if (!stepped || caller.registers[CODE_STACK_POINTER] <= thread->registers[CODE_STACK_POINTER])
        return false;
    *thread = caller;
    return true;
}
