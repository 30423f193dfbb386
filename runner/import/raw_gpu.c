#include "runner/import/raw_gpu.h"

#include "core/base/text.h"
#include "core/run/gpu.h"

#define MAX_ROLES 16

struct gpu_frame {
    int64_t start_ns, whole_ns;
    int64_t in_blocks_ns; /* the sum of their own times */
    int64_t namesake_ns;  /* the total of a block that the program itself calls "frame" */
    bool is_observed, is_untimed;
};

struct gpu_role {
    const char *name;
    struct gpu_frame *frames;
    size_t frame_count;
};

struct gpu_block {
    size_t role; /* MAX_ROLES if it is on no GPU */
    bool is_namesake;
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
        *arena_push(gpu->arena, gpu->blocks, gpu->block_count) =
            (struct gpu_block){ role_of(gpu, event->thread),
                                text_equal(event->name, GPU_FRAME_BLOCK) };
    } else if (event->kind == RAW_BLOCK_CELL &&
               (role = gpu->blocks[event->number].role) < MAX_ROLES) {
        struct gpu_frame *frame = frame_of(gpu, role, event->cell.frame);
        add_time(&frame->in_blocks_ns, event->cell.self_ns);
        add_time(&frame->namesake_ns,
                 gpu->blocks[event->number].is_namesake ? event->cell.total_ns : 0);
    } else if (event->kind == RAW_QUEUE_FRAME && (role = role_of(gpu, event->thread)) < MAX_ROLES) {
        struct gpu_frame *frame = frame_of(gpu, role, event->cell.frame);
        frame->start_ns = frame->whole_ns ? frame->start_ns : event->span.start_ns;
        add_time(&frame->whole_ns, event->span.duration_ns);
        frame->is_observed = true;
        frame->is_untimed |= event->cell.calls == 0;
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

bool raw_gpu_finish(const struct raw_gpu *gpu, struct builder *builder, struct error *err)
{
    for (size_t i = 0; i < gpu->role_count; i++) {
        const struct gpu_role *role = &gpu->roles[i];
        size_t block;
        if (!builder_block(builder, role->name, GPU_FRAME_BLOCK, false, &block, err))
            return err->kind == ERR_LIMIT;
        for (uint32_t frame = 0; frame < role->frame_count; frame++)
            if (role->frames[frame].is_observed && !role->frames[frame].is_untimed &&
                !add_frame(builder, block, frame, role->frames[frame], err))
                return false;
    }
    return true;
}
