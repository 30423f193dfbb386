#include "core/run/run.h"

#include "core/base/text.h"
#include "core/run/path.h"

#include <stdlib.h>
#include <string.h>

const char *const schedule_names[SCHEDULE_COUNT] = {
    [SCHEDULE_UNPAIRED] = "unpaired",
    [SCHEDULE_INTERLEAVED] = "interleaved",
    [SCHEDULE_LOCKSTEP] = "lockstep",
    [SCHEDULE_STORED] = "stored",
};

const char *const side_names[SIDE_COUNT] = {
    [SIDE_BASE] = "base",
    [SIDE_HEAD] = "head",
};

int block_compare(const void *a, const void *b)
{
    const struct block *first = a;
    const struct block *second = b;
    return block_order(first->thread, first->path, second->thread, second->path);
}

const struct block *run_find_block(const struct run *run, const char *thread, const char *path)
{
    if (run->block_count == 0)
        return NULL;
    struct block wanted = { .thread = thread, .path = path };
    return bsearch(&wanted, run->blocks, run->block_count, sizeof wanted, block_compare);
}

void run_note(struct arena *arena, struct run *run, const char *code, const char *format, ...)
{
    if (run->note_count >= RUN_MAX_NOTES)
        return;
    va_list args;
    va_start(args, format);
    const char *message = arena_vprintf(arena, format, args);
    va_end(args);
    *arena_push(arena, run->notes, run->note_count) = (struct note){ code, message };
}

void run_log(struct arena *arena, struct run *run, struct log_message message)
{
    if (run->log_count >= RUN_MAX_LOGS)
        return;
    size_t size = MIN(strlen(message.text), RUN_MAX_LOG_BYTES + 1);
    const char *text = text_clean(arena, message.text, size);
    bool fits = strlen(text) <= RUN_MAX_LOG_BYTES;
    message.text = fits ? text : text_head(arena, text, RUN_MAX_LOG_BYTES / 4 - 1);
    message.thread = arena_text(arena, message.thread);
    *arena_push(arena, run->logs, run->log_count) = message;
}

double run_undelayed_ms(const struct run *run, size_t frame)
{
    int64_t ns = run->frame_ns[frame];
    if (run->delay_ns && run->main_cpu_ns)
        ns = MIN(ns, MAX(ns - run->delay_ns[frame], run->main_cpu_ns[frame]));
    return (double)ns / NS_PER_MS;
}

struct run run_outline(const struct run *run)
{
    struct run outline = *run;
    outline.main_cpu_ns = outline.delay_ns = outline.checksums = NULL;
    outline.profile = NULL;
    outline.blocks = NULL;
    outline.block_count = 0;
    outline.counters = NULL;
    outline.counter_count = 0;
    outline.logs = NULL;
    outline.log_count = 0;
    return outline;
}

bool builds_have_same_code(const struct build *a, const struct build *b)
{
    return text_equal(a->sha256, b->sha256) && text_equal(a->libraries_sha256, b->libraries_sha256);
}
