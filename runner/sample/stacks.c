#include "runner/sample/stacks.h"

#include "core/base/text.h"
#include "core/explain/explanation.h"

#include <string.h>

#define MAX_DEPTH 128 /* the innermost are kept */
#define MAX_NAME_LENGTH 300

/* Where compilers keep the standard library's templates and their own intrinsics, and where the C
 * libraries that are linked into Windows programs were built. */
static bool is_system_source(const char *file)
{
    static const char *const patterns[] = {
        "/usr/include/*",  "/usr/lib/*",        "*/include/c++/*",   "*/lib/gcc/*",
        "*/lib/clang/*",   "/rustc/*",          "*/VC/Tools/MSVC/*", "*/Windows Kits/*",
        "*/vctools/crt/*", "*minkernel/crts/*", "*/mingw-w64*/*",    "*-w64-mingw32/*",
    };
    for (size_t i = 0; file && i < COUNT(patterns); i++)
        if (text_matches(patterns[i], file))
            return true;
    return false;
}

/* The probe counts as a library, wherever it was compiled in. */
static bool is_in_probe(const struct code_frame *frame)
{
    static const char *const patterns[] = {
        "*/framegate.c",
        "*/framegate.h",
        "*/framegate_*.h",
        "*/compat/tracy/Tracy*",
        "*/compat/tracy_exports.c",
        "*/compat/direct3d.c",
        "*/compat/tracy_direct3d.hpp",
        "*/compat/Remotery.h",
    };
    for (size_t i = 0; frame->file && i < COUNT(patterns); i++)
        if (text_matches(patterns[i], frame->file))
            return true;
    return !frame->file && frame->function &&
           (text_starts_with(frame->function, "fg_") ||
            text_starts_with(frame->function, "___tracy_"));
}

/* Compilers leave a lambda's class out of its name, or number it, so that a new lambda would rename
 * the later ones. */
static bool is_lambda(const char *name)
{
    static const char *const patterns[] = {
        "operator()",
        "operator()<*",
        "*{lambda(*}::operator()",
        "*{lambda(*}::operator()<*>",
        "*::$_*::operator()",
        "$_*::operator()",
        "*::$_*::operator()<*>",
        "*<lambda_*>::operator()",
    };
    for (size_t i = 0; i < COUNT(patterns); i++)
        if (text_matches(patterns[i], name))
            return true;
    return false;
}

/* The debug information of gcc does not say where a lambda begins. */
static void name_lambda(struct stacks *stacks, struct code_place *place, const char *file)
{
    if (!place->first_line && file)
        place->first_line = source_files_lambda(&stacks->files, file, place->line);
    place->function = place->first_line ? arena_printf(stacks->arena, LAMBDA_NAME " at line %zu",
                                                       place->first_line)
                                        : LAMBDA_NAME;
}

/* The last place takes all that do not fit. */
static size_t add_place(struct stacks *stacks, const struct mapping *mapping,
                        const struct code_frame *frame, bool is_inlined)
{
    struct profile *profile = stacks->profile;
    const char *name = frame->function ? frame->function : mapping->name;
    const char *key = arena_printf(&stacks->scratch, "%d %zu %s %s", is_inlined, frame->line,
                                   frame->file ? frame->file : mapping->name, name);
    size_t number = table_intern(&stacks->scratch, &stacks->place_numbers, key, strlen(key));
    if (number != profile->place_count || number == PROFILE_MAX_PLACES)
        return MIN(number, PROFILE_MAX_PLACES - 1);

    struct code_place *place = arena_push(stacks->arena, profile->places, profile->place_count);
    *place = (struct code_place){ .function = "(other)" };
    if (profile->place_count == PROFILE_MAX_PLACES)
        return number;

    /* Where there is debug information, only what the linker added has no name. */
    bool is_stub = frame->function ? text_equal(name, "_start")
                                   : mapping->code && code_has_lines(mapping->code);
    *place = (struct code_place){
        .function = arena_text(stacks->arena, text_head(&stacks->scratch, name, MAX_NAME_LENGTH)),
        .line = frame->line,
        .first_line = frame->first_line,
        .is_own = mapping->is_own && !is_stub && !is_in_probe(frame) &&
                  !is_system_source(frame->file) && !is_system_source(frame->declared_in),
        .is_inlined = is_inlined,
    };
    if (frame->file) {
        const struct source_file *file = source_files_find(&stacks->files, frame->file);
        place->file = arena_text(stacks->arena, file->name);
        place->source = file->path ? arena_text(stacks->arena, file->path) : NULL;
    }
    if (place->is_own && is_lambda(name))
        name_lambda(stacks, place, frame->file);
    return number;
}

/* A frame's address in memory identifies it, which saves comparing texts. */
static size_t place_of(struct stacks *stacks, const struct mapping *mapping,
                       const struct code_frame *frame, bool is_inlined)
{
    const void *key[] = { mapping, frame };
    size_t known = stacks->frame_numbers.count;
    size_t number = table_intern(&stacks->scratch, &stacks->frame_numbers, key, sizeof key);
    if (number == known) {
        size_t place = add_place(stacks, mapping, frame, is_inlined);
        *arena_push(&stacks->scratch, stacks->frame_places, known) = place;
    }
    return stacks->frame_places[number];
}

/* Fills `places` from its end, and gives how many there are. */
static size_t unwind(struct stacks *stacks, const struct sample *sample, size_t position,
                     size_t *places)
{
    static const struct mapping nowhere = { .name = "(unknown)" };
    static const struct code_frame unnamed;
    struct code_thread thread = {
        .stack_start = sample->stack_start,
        .stack = { (const uint8_t *)(sample + 1), sample->head.bytes - sizeof *sample },
    };
    memcpy(thread.registers, sample->registers, sizeof thread.registers);

    size_t depth = 0;
    for (bool more = true; more && depth < MAX_DEPTH;) {
        /* A caller's counter is just after its call. */
        uint64_t address = thread.registers[CODE_PROGRAM_COUNTER] - (depth > 0);
        const struct mapping *mapping = maps_find(&stacks->maps, address, position);
        if (!mapping && depth > 0)
            break;
        mapping = mapping ? mapping : &nowhere;
        uint64_t offset = address - mapping->start + mapping->offset;
        size_t count = 1;
        const struct code_frame *frames =
            mapping->code ? code_frames(mapping->code, offset, &count) : &unnamed;
        more = code_unwind(mapping->code, offset, &thread);
        for (size_t i = 0; i < count && depth < MAX_DEPTH; i++)
            places[MAX_DEPTH - ++depth] = place_of(stacks, mapping, &frames[i], i + 1 < count);
    }
    return depth;
}

/* Without debug information, only the probe's entry points can be told by name. What they call is
 * left out. */
static size_t cut_at_probe(const struct profile *profile, size_t *places, size_t depth)
{
    size_t *outermost = places + MAX_DEPTH - depth, kept = 1;
    while (kept < depth &&
           !text_starts_with(profile->places[outermost[kept - 1]].function, "fg_own_"))
        kept++;
    memmove(places + MAX_DEPTH - kept, outermost, kept * sizeof *places);
    return kept;
}

void stacks_add(struct stacks *stacks, const struct sample *sample, size_t position)
{
    struct profile *profile = stacks->profile;
    size_t key[MAX_DEPTH + 2];
    size_t depth = cut_at_probe(profile, key, unwind(stacks, sample, position, key));
    size_t *places = key + MAX_DEPTH - depth;
    key[MAX_DEPTH] = 2 * (size_t)sample->role + (sample->is_first_thread != 0);
    key[MAX_DEPTH + 1] = sample->path;

    size_t number =
        table_intern(&stacks->scratch, &stacks->stack_numbers, places, (depth + 2) * sizeof *key);
    if (number >= PROFILE_MAX_STACKS)
        return;
    if (number == profile->stack_count) {
        const char *role = raw_reader_role(stacks->arena, stacks->reader, sample->role);
        *arena_push(stacks->arena, profile->stacks, profile->stack_count) = (struct profile_stack){
            .thread = role                      ? role
                      : sample->is_first_thread ? MAIN_THREAD
                                                : "other",
            .block = raw_reader_path(stacks->arena, stacks->reader, sample->path),
            .places = arena_copy(stacks->arena, places, depth * sizeof *places),
            .depth = depth,
        };
    }
    profile->stacks[number].ms += (double)sample->cpu_ns / NS_PER_MS / (double)profile->frames;
    profile->stacks[number].samples++;
}
