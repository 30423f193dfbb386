#include "runner/import/raw_gpu.h"

#include "core/base/text.h"
#include "core/run/gpu.h"

#define MAX_ROLES 16

struct gpu_frame {
    int64_t start_ns, whole_ns;
    int64_t in_blocks_ns; /* the sum of their own times */
    int64_t namesake_ns;  /* the total of a block that the program itself calls "frame" */
    int64_t namesake_self_ns;
    bool is_observed, is_untimed; /* by the hook */
    bool has_blocks;
    size_t awaited, submitted; /* by the program */
};

struct gpu_role {
    const char *name;
    struct gpu_frame *frames;
    size_t frame_count;
    bool is_awaited, is_submitted; /* in any frame */
};

struct gpu_block {
    size_t role; /* MAX_ROLES if it is on no GPU */
    const char *path;
    bool is_namesake, has_cells;
};

static size_t role_of(struct raw_gpu *gpu, const char *name)
{
    if (!role_is_gpu(name))
        return MAX_ROLES;
    size_t role = 0;
    while (role < gpu->role_count && !text_equal(gpu->roles[role].name, name))
        role++;
    if (role == gpu->role_count && role < MAX_ROLES)
        *arena_push(gpu->arena, gpu->roles, gpu->role_count) =
            (struct gpu_role){ .name = arena_text(gpu->arena, name) };
    return role;
}

static struct gpu_frame *frame_of(struct raw_gpu *gpu, size_t role, size_t frame)
{
    struct gpu_role *of = &gpu->roles[role];
    while (of->frame_count <= frame)
        *arena_push(gpu->arena, of->frames, of->frame_count) = (struct gpu_frame){ 0 };
    return &of->frames[frame];
}

/* A sum past the limit stays just past it, for the builder to refuse. */
static void add_time(int64_t *sum_ns, int64_t ns)
{
    *sum_ns = MIN(*sum_ns + ns, RUN_MAX_TIME_NS + 1);
}

void raw_gpu_take(struct raw_gpu *gpu, const struct raw_event *event)
{
    size_t role;
    if (event->kind == RAW_NEW_BLOCK) {
        role = role_of(gpu, event->thread);
        *arena_push(gpu->arena, gpu->blocks, gpu->block_count) =
            (struct gpu_block){ role, role < MAX_ROLES ? arena_text(gpu->arena, event->name) : NULL,
                                .is_namesake = text_equal(event->name, GPU_FRAME_BLOCK) };
    } else if (event->kind == RAW_BLOCK_CELL &&
               (role = gpu->blocks[event->number].role) < MAX_ROLES) {
        struct gpu_frame *frame = frame_of(gpu, role, event->cell.frame);
        frame->has_blocks = gpu->blocks[event->number].has_cells = true;
        add_time(&frame->in_blocks_ns, event->cell.self_ns);
        if (gpu->blocks[event->number].is_namesake) {
            add_time(&frame->namesake_ns, event->cell.total_ns);
            add_time(&frame->namesake_self_ns, event->cell.self_ns);
        }
    } else if (event->kind == RAW_QUEUE_FRAME && (role = role_of(gpu, event->thread)) < MAX_ROLES) {
        struct gpu_frame *frame = frame_of(gpu, role, event->cell.frame);
        frame->start_ns = frame->whole_ns ? frame->start_ns : event->span.start_ns;
        add_time(&frame->whole_ns, event->span.duration_ns);
        frame->is_observed = true;
        frame->is_untimed |= event->cell.calls == 0;
    } else if (event->kind == RAW_QUEUE_BLOCKS &&
               (role = role_of(gpu, event->thread)) < MAX_ROLES) {
        struct gpu_frame *frame = frame_of(gpu, role, event->cell.frame);
        frame->awaited += event->cell.calls == 0;
        frame->submitted += event->cell.calls;
        gpu->roles[role].is_awaited |= event->cell.calls == 0;
        gpu->roles[role].is_submitted |= event->cell.calls > 0;
    }
}

/* On a timeline it stands in for the blocks, where there are none. */
static bool add_frame(struct builder *builder, size_t block, uint32_t number,
                      struct gpu_frame frame, struct error *err)
{
    struct cell cell = { number, .calls = frame.whole_ns > 0 && frame.namesake_ns == 0,
                         .self_ns = MAX(frame.whole_ns - frame.in_blocks_ns, 0) };
    cell.total_ns = MAX(frame.whole_ns - frame.namesake_ns, cell.self_ns);
    return builder_cell(builder, block, cell, err) &&
           (frame.in_blocks_ns > 0 || frame.whole_ns == 0 ||
            builder_span(builder, block, (struct span){ 0, frame.start_ns, frame.whole_ns }, err));
}

/* The frames of a queue that one source has timed. */
struct timed {
    bool *frames;
    size_t count;
};

static struct timed timed_by_hook(struct arena *arena, const struct gpu_role *role, size_t count)
{
    struct timed timed = { arena_array(arena, bool, count), 0 };
    for (size_t i = 0; i < count; i++) {
        timed.frames[i] = role->frames[i].is_observed && !role->frames[i].is_untimed;
        timed.count += timed.frames[i];
    }
    return timed;
}

static bool is_lost(struct gpu_frame frame)
{
    return frame.awaited > frame.submitted;
}

/* If a program says which frames' blocks it awaits, its other frames have a time of zero. But
 * beside work that was lost, those would be all that the mean is made of. So they are timed only if
 * the latest work before them is, or else the first. */
static struct timed timed_by_program(struct arena *arena, const struct gpu_role *role, size_t count)
{
    struct timed timed = { arena_array(arena, bool, count), 0 };
    const struct gpu_frame *frames = role->frames;
    size_t work = 0;
    while (work + 1 < count && !frames[work].has_blocks && !is_lost(frames[work]))
        work++;
    for (size_t i = 0; i < count; i++) {
        work = frames[i].has_blocks || is_lost(frames[i]) ? i : work;
        timed.frames[i] = role->is_awaited ? !is_lost(frames[work]) : frames[i].submitted > 0;
        timed.count += timed.frames[i];
    }
    return timed;
}

/* A frame is known to be timed by its cells. So unless the hook's block has one in each, the first
 * block gets an empty one where there is no other. */
static bool keep_blocks(const struct raw_gpu *gpu, size_t role, struct builder *builder,
                        const bool *kept, size_t count, bool fills, struct error *err)
{
    for (const struct gpu_block *it = gpu->blocks; it < gpu->blocks + gpu->block_count; it++) {
        size_t block;
        if (it->role != role || !it->has_cells ||
            !builder_block(builder, gpu->roles[role].name, it->path, false, &block, err))
            continue;
        builder_block_frames(builder, block, kept);
        for (uint32_t frame = 0; fills && frame < count; frame++)
            if (!gpu->roles[role].frames[frame].has_blocks &&
                !builder_cell(builder, block, (struct cell){ .frame = frame }, err))
                return false;
        fills = false;
    }
    return true;
}

static bool add_frames(const struct gpu_role *role, struct builder *builder, const bool *timed,
                       size_t count, struct error *err)
{
    size_t block;
    if (!builder_block(builder, role->name, GPU_FRAME_BLOCK, false, &block, err))
        return err->kind == ERR_LIMIT;
    if (role->is_awaited || role->is_submitted)
        builder_block_frames(builder, block, timed);
    for (uint32_t frame = 0; frame < count; frame++)
        if (timed[frame] && !add_frame(builder, block, frame, role->frames[frame], err))
            return false;
    return true;
}

/* All of a queue's blocks are means over the same frames, so a frame counts only if both the hook
 * and the program timed it. If one of them timed under half as many as the other, it is left out
 * instead. */
static bool finish_role(struct raw_gpu *gpu, size_t number, struct builder *builder, size_t count,
                        struct arena *arena, struct run *run, struct error *err)
{
    struct gpu_role *role = &gpu->roles[number];
    frame_of(gpu, number, count);
    struct timed hook = timed_by_hook(gpu->arena, role, count);
    if (!role->is_awaited && !role->is_submitted)
        return add_frames(role, builder, hook.frames, count, err);

    struct timed program = timed_by_program(gpu->arena, role, count);
    if (hook.count == 0 || 2 * hook.count < program.count)
        return keep_blocks(gpu, number, builder, program.frames, count, true, err);

    bool keeps_blocks = 2 * program.count >= hook.count;
    if (!keeps_blocks)
        run_note(arena, run, "gpu_blocks_untimed",
                 "the program's own blocks on %.200s are left out, since they were timed in only "
                 "%zu of %zu frames; see the limits in docs/adapters.md",
                 role->name, program.count, count);
    for (size_t i = 0; i < count; i++) {
        hook.frames[i] &= program.frames[i] || !keeps_blocks;
        program.frames[i] = hook.frames[i] && keeps_blocks;
        if (!keeps_blocks) /* a namesake's cells stay, as part of the hook's block */
            role->frames[i].in_blocks_ns = role->frames[i].namesake_self_ns;
    }
    return keep_blocks(gpu, number, builder, program.frames, count, false, err) &&
           add_frames(role, builder, hook.frames, count, err);
}

bool raw_gpu_finish(struct raw_gpu *gpu, struct builder *builder, size_t frame_count,
                    struct arena *arena, struct run *run, struct error *err)
{
    for (size_t i = 0; i < gpu->role_count; i++)
        if (!finish_role(gpu, i, builder, frame_count, arena, run, err))
            return false;
    return true;
}
