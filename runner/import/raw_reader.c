#include "runner/import/raw_reader.h"

#include "core/base/table.h"
#include "core/base/text.h"
#include "core/run/path.h"
#include "runner/import/raw_paths.h"
#include "runner/import/raw_record.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NAMES = RUN_MAX_BLOCKS, /* of each kind */
    MAX_PROBLEMS = 100,
    MAX_MODULES = 1024,
};

/* What a .fgrun file can hold. */
#define MAX_MEMORY_BYTES (UINT64_C(1) << 53)

struct raw_reader {
    struct arena *arena; /* the run's */
    struct run *run;
    raw_listener *listener;
    void *context;
    struct arena scratch;
    struct raw_record record;

    double ns_per_tick; /* 0 before the header */
    int64_t *frame_ends_ns;
    size_t frame_count;
    int64_t cpu_so_far_ns, main_cpu_so_far_ns, delay_so_far_ns;
    struct per_frame {
        int64_t *values;
        size_t count;
    } main_cpu_ns, delay_ns, checksums;
    uint64_t checksum;
    bool has_checksum, ended;
    struct section_marks marks;

    const char **roles; /* indexed by id less one */
    struct raw_paths paths;
    size_t role_count, counter_count;

    /* Each pair of role and path is a block. */
    struct table pairs;
    size_t block_count, path_bytes;

    /* Whom the records that follow are about. */
    size_t role;
    uint32_t lane, frame;
};

#define TELL(...) reader->listener(reader->context, &(struct raw_event){ __VA_ARGS__ }, err)

static bool damaged(struct error *err, const char *what)
{
    return fail(err, ERR_INPUT, "%s; the recording is damaged, so record it again", what);
}

/* A time past the limit stays just past it, for the builder to refuse. */
static int64_t whole_ns(double ns)
{
    return ns > (double)RUN_MAX_TIME_NS ? RUN_MAX_TIME_NS + 1 : (int64_t)(ns + 0.5);
}

static int64_t take_time(struct raw_reader *reader)
{
    return whole_ns((double)raw_number(&reader->record) * reader->ns_per_tick);
}

static bool take_new_id(struct raw_reader *reader, size_t count, const char *kind,
                        struct error *err)
{
    if (count == MAX_NAMES)
        return fail(err, ERR_LIMIT, "more than the limit of %d %s a run", MAX_NAMES, kind);
    return raw_number(&reader->record) == count + 1 || damaged(err, "an id is out of sequence");
}

static bool take_id(struct raw_reader *reader, size_t count, size_t *id, struct error *err)
{
    *id = raw_number(&reader->record);
    return (*id >= 1 && *id <= count) || damaged(err, "an id was never defined");
}

static bool add_block(struct raw_reader *reader, size_t path, struct error *err)
{
    struct arena scratch = { 0 };
    const char *role = reader->roles[reader->role - 1];
    const char *text = raw_paths_text(&scratch, &reader->paths, path);
    reader->path_bytes += strlen(role) + strlen(text);
    bool ok = TELL(RAW_NEW_BLOCK, reader->block_count++, role, text,
                   .source = reader->paths.items[path - 1].source,
                   .wait = reader->paths.items[path - 1].wait);
    arena_free(&scratch);

    /* The builder limits distinct blocks, but many pairs can spell the same one. */
    if (reader->path_bytes > RUN_MAX_BYTES || reader->block_count > (size_t)16 * RUN_MAX_BLOCKS)
        return fail(err, ERR_LIMIT, "more than the limit of %d blocks a run", RUN_MAX_BLOCKS);
    return ok;
}

static bool take_block(struct raw_reader *reader, size_t *block, struct error *err)
{
    size_t path;
    if (!take_id(reader, reader->paths.count, &path, err))
        return false;
    const uint32_t pair[] = { (uint32_t)reader->role, (uint32_t)path };
    *block = table_intern(&reader->scratch, &reader->pairs, pair, sizeof pair);
    return *block < reader->block_count || add_block(reader, path, err);
}

static bool read_header(struct raw_reader *reader, struct error *err)
{
    if (reader->ns_per_tick > 0)
        return damaged(err, "there is a second header");
    uint64_t version = raw_number(&reader->record);
    if (version != RAW_VERSION)
        return fail(err, ERR_INPUT,
                    "the probe wrote version %" PRIu64 " of the raw stream, and this framegate "
                    "reads version %d; upgrade framegate",
                    version, RAW_VERSION);

    uint64_t ticks_per_second = raw_number(&reader->record);
    if (ticks_per_second == 0)
        return damaged(err, "the clock has no rate");
    reader->ns_per_tick = 1e9 / (double)ticks_per_second;
    const char *clock = raw_text(&reader->scratch, &reader->record);
    reader->run->source = (struct source){
        .format = "probe",
        .frame_time = "between frame marks",
        .detail = arena_printf(reader->arena, "%s clock", text_tail(&reader->scratch, clock, 40)),
    };
    return true;
}

static bool read_role(struct raw_reader *reader, struct error *err)
{
    if (!take_new_id(reader, reader->role_count, "thread names", err))
        return false;
    const char *name = raw_text(&reader->scratch, &reader->record);
    *arena_push(&reader->scratch, reader->roles, reader->role_count) = name;
    return true;
}

static bool read_path(struct raw_reader *reader, struct error *err)
{
    if (!take_new_id(reader, reader->paths.count, "blocks", err))
        return false;
    struct raw_path path = { .parent = raw_number(&reader->record) };
    path.wait = raw_number(&reader->record) & 1;
    path.name = raw_text(&reader->scratch, &reader->record);
    if (reader->record.rest.size > 0)
        path.source = raw_text(&reader->scratch, &reader->record);
    if (reader->record.rest.size > 0)
        path.signature = raw_text(&reader->scratch, &reader->record);

    if (path.parent > reader->paths.count)
        return damaged(err, "a block's parent was never defined");
    path.depth = path.parent ? reader->paths.items[path.parent - 1].depth + 1 : 1;
    if (path.depth > RUN_MAX_DEPTH)
        return fail(err, ERR_LIMIT, "a block is deeper than the limit of %d", RUN_MAX_DEPTH);
    raw_paths_add(&reader->paths, path);
    return true;
}

static bool read_counter(struct raw_reader *reader, struct error *err)
{
    if (!take_new_id(reader, reader->counter_count, "counters", err))
        return false;
    const char *name = raw_text(&reader->scratch, &reader->record);
    return TELL(RAW_NEW_COUNTER, reader->counter_count++, .name = name);
}

/* An optional field that holds a total. Gives what it has grown by, or -1 if it is absent. */
static int64_t take_growth(struct raw_reader *reader, int64_t *so_far_ns)
{
    if (reader->record.rest.size == 0)
        return -1;
    int64_t total_ns = whole_ns((double)raw_number(&reader->record));
    int64_t growth_ns = MAX(total_ns - *so_far_ns, 0);
    *so_far_ns += growth_ns;
    return growth_ns;
}

static void keep_per_frame(struct raw_reader *reader, struct per_frame *list, int64_t value)
{
    if (value >= 0 && value <= RUN_MAX_TIME_NS)
        *arena_push(&reader->scratch, list->values, list->count) = value;
}

/* NULL unless every frame has a value. */
static const int64_t *whole_per_frame(const struct raw_reader *reader, struct per_frame list)
{
    if (list.count == 0 || list.count != reader->frame_count)
        return NULL;
    return arena_copy(reader->arena, list.values, list.count * sizeof *list.values);
}

static bool read_frame(struct raw_reader *reader, struct error *err)
{
    int64_t start_ns = reader->frame_count ? reader->frame_ends_ns[reader->frame_count - 1] : 0;
    int64_t end_ns = take_time(reader);
    if (end_ns > RUN_MAX_TIME_NS || end_ns < start_ns)
        return damaged(err, "a frame's time is out of range");

    if (reader->frame_count == RUN_MAX_FRAMES)
        return fail(err, ERR_LIMIT, "more than the limit of %d frames a run", RUN_MAX_FRAMES);

    int64_t cpu_ns = take_growth(reader, &reader->cpu_so_far_ns);
    int64_t main_cpu_ns = take_growth(reader, &reader->main_cpu_so_far_ns);
    int64_t delay_ns = take_growth(reader, &reader->delay_so_far_ns);
    keep_per_frame(reader, &reader->main_cpu_ns, main_cpu_ns);
    /* The total also grows while the probe's clock is parked, which is in no frame. */
    keep_per_frame(reader, &reader->delay_ns,
                   MIN(delay_ns, MAX(end_ns - start_ns - main_cpu_ns, 0)));
    keep_per_frame(reader, &reader->checksums, 0);
    *arena_push(&reader->scratch, reader->frame_ends_ns, reader->frame_count) = end_ns;
    return TELL(RAW_FRAME_ENDED, .frame_ns = end_ns - start_ns, .cpu_ns = cpu_ns,
                .stream_bytes = reader->record.end);
}

static bool read_thread(struct raw_reader *reader, struct error *err)
{
    if (!take_id(reader, reader->role_count, &reader->role, err))
        return false;
    reader->lane = (uint32_t)raw_number(&reader->record);
    uint64_t frame = raw_number(&reader->record);
    reader->frame = (uint32_t)frame;
    return frame <= reader->frame_count || damaged(err, "a thread is in a frame yet to begin");
}

static bool read_cell(struct raw_reader *reader, struct error *err)
{
    size_t block;
    if (!take_block(reader, &block, err))
        return false;
    uint64_t calls = raw_number(&reader->record);
    struct cell cell = { .frame = reader->frame, .calls = (uint32_t)MIN(calls, UINT32_MAX) };
    cell.self_ns = take_time(reader);
    cell.total_ns = take_time(reader);
    return TELL(RAW_BLOCK_CELL, block, .cell = cell);
}

static bool read_span(struct raw_reader *reader, struct error *err)
{
    size_t block;
    if (!take_block(reader, &block, err))
        return false;
    struct span span = { .lane = reader->lane, .start_ns = take_time(reader) };
    span.duration_ns = take_time(reader);
    return TELL(RAW_BLOCK_SPAN, block, .span = span);
}

/* A block stayed open for a stretch that began in the thread's frame. Each frame gets its part. */
static bool read_hold(struct raw_reader *reader, struct error *err)
{
    size_t block;
    if (!take_block(reader, &block, err))
        return false;
    int64_t from_ns = take_time(reader);
    int64_t to_ns = from_ns + take_time(reader);
    bool innermost = raw_number(&reader->record) & 1;

    for (uint32_t frame = reader->frame; from_ns < to_ns; frame++) {
        int64_t frame_end_ns = frame < reader->frame_count ? reader->frame_ends_ns[frame] : to_ns;
        int64_t part_ns = MAX(MIN(frame_end_ns, to_ns) - from_ns, 0);
        struct cell cell = { frame, .self_ns = innermost ? part_ns : 0, .total_ns = part_ns };
        if (!TELL(RAW_BLOCK_CELL, block, .cell = cell))
            return false;
        from_ns += part_ns;
    }
    return true;
}

static bool read_reading(struct raw_reader *reader, struct error *err)
{
    size_t id;
    if (!take_id(reader, reader->counter_count, &id, err))
        return false;
    uint64_t bits = raw_number(&reader->record);
    struct reading reading = { .frame = reader->frame };
    memcpy(&reading.value, &bits, sizeof bits);
    return TELL(RAW_COUNTER_READING, id - 1, .reading = reading);
}

static bool read_log(struct raw_reader *reader, struct error *err)
{
    struct run *run = reader->run;
    if (run->log_count == RUN_MAX_LOGS)
        return true;
    struct log_message log = { .frame = reader->frame, .time_ns = take_time(reader) };
    if (log.time_ns > RUN_MAX_TIME_NS)
        return damaged(err, "a log message's time is out of range");
    const char *role = reader->roles[reader->role - 1];
    if (!name_check("thread", role, err))
        return false;

    /* A character is at most four bytes. */
    const char *text = raw_text(reader->arena, &reader->record);
    log.text = text;
    log.thread = role;
    run_log(reader->arena, run, log);
    return true;
}

static bool read_section(struct raw_reader *reader, struct error *err)
{
    struct arena scratch = { 0 };
    struct section_mark mark = { .is_loading = raw_number(&reader->record) & 1,
                                 .frame = reader->frame_count };
    mark.time_ns = take_time(reader);
    mark.name = raw_text(&scratch, &reader->record);
    bool ok = section_marks_add(&reader->scratch, &reader->marks, mark, err);
    arena_free(&scratch);
    return ok;
}

static bool read_checksum(struct raw_reader *reader, struct error *err)
{
    (void)err;
    reader->checksum = raw_number(&reader->record);
    reader->has_checksum = true;

    /* One follows each frame. The last of all, which may hold more, is no frame's. */
    struct per_frame *list = &reader->checksums;
    if (list->count && !list->values[list->count - 1])
        list->values[list->count - 1] = (int64_t)(reader->checksum & UINT32_MAX);
    return true;
}

static bool read_problem(struct raw_reader *reader, struct error *err)
{
    static const struct {
        const char *code, *message;
    } problems[] = {
        { "probe_problem", "has a problem that only a newer framegate can describe" },
        { "end_without_begin", "has no FG_BEGIN; it may have ended another block early" },
        { "block_left_open", "was left open, so its time and the blocks after it may be wrong; "
                             "end it on every path, or use FG_SCOPE" },
        { "too_many_blocks", "passed the limit of 65,536 blocks, so later ones are counted as "
                             "\"(overflow)\"; keep numbers that change out of names" },
        { "too_deep", "is deeper than the limit of 256, so it is counted as \"(overflow)\"" },
        { "dropped_records",
          "was not always recorded: the probe was out of memory, or past its "
          "limit of 16,384 open calls on a thread, 16,384 counters or 65,536 fibers" },
        { "name_cut", "has a name longer than the limit of 4,096 bytes, which was cut" },
        { "counter_not_finite", "was given infinity or NaN, which was left out" },
        { "too_many_threads", "passed the limit of 4,096 thread names, so threads with new names "
                              "count as \"other\"; keep numbers that change out of names" },
        { "too_many_libraries", "passed the limit of 1,024 libraries, so nothing checks whose "
                                "code is in it or in later ones" },
        { "too_many_problems", "passed the limit of 64 problems, so later ones are not listed" },
    };
    (void)err;
    if (reader->run->note_count >= MAX_PROBLEMS)
        return true;
    struct arena *scratch = &reader->scratch;
    uint64_t kind = raw_number(&reader->record);
    uint64_t line = raw_number(&reader->record);
    const char *file = text_tail(scratch, raw_text(scratch, &reader->record), 200);
    const char *name = text_tail(scratch, raw_text(scratch, &reader->record), 200);
    kind = kind < COUNT(problems) ? kind : 0;

    const char *subject =
        kind == PROBLEM_STRAY_END ? "FG_END" : arena_printf(scratch, "\"%s\"", name);
    if (line)
        subject = arena_printf(scratch, "%s at %s:%" PRIu64, subject, file, line);
    else if (text_equal(name, OVERFLOW_NAME))
        subject = "a thread";
    run_note(reader->arena, reader->run, problems[kind].code, "%s %s", subject,
             problems[kind].message);
    return true;
}

static bool read_program(struct raw_reader *reader, struct error *err)
{
    (void)err;
    struct program_file *program = &reader->run->program;
    if (!program->path) {
        program->size = raw_number(&reader->record);
        program->path = raw_text(reader->arena, &reader->record);
    }
    return true;
}

static bool read_module(struct raw_reader *reader, struct error *err)
{
    (void)err;
    struct words *modules = &reader->run->program.modules;
    if (modules->count < MAX_MODULES)
        words_add(reader->arena, modules, raw_text(reader->arena, &reader->record));
    return true;
}

static const char *take_fact(struct raw_reader *reader)
{
    const char *text = text_head(reader->arena, raw_text(&reader->scratch, &reader->record), 200);
    return *text ? arena_text(reader->arena, text) : NULL;
}

static bool read_machine(struct raw_reader *reader, struct error *err)
{
    (void)err;
    if (!reader->run->machine.name)
        reader->run->machine.name = take_fact(reader);
    return true;
}

static bool read_host(struct raw_reader *reader, struct error *err)
{
    (void)err;
    if (!reader->run->machine.os) {
        reader->run->machine.host = take_fact(reader);
        reader->run->machine.os = take_fact(reader);
    }
    return true;
}

static bool read_gpu(struct raw_reader *reader, struct error *err)
{
    (void)err;
    if (!reader->run->machine.gpu) {
        reader->run->machine.gpu = take_fact(reader);
        reader->run->machine.driver = take_fact(reader);
    }
    return true;
}

static bool read_gpu_frame(struct raw_reader *reader, struct error *err)
{
    struct span span = { .start_ns = take_time(reader) };
    span.duration_ns = take_time(reader);
    struct cell cell = { reader->frame, .calls = raw_number(&reader->record) & 1 };
    return TELL(RAW_QUEUE_FRAME, .thread = reader->roles[reader->role - 1], .cell = cell,
                .span = span);
}

static bool read_gpu_blocks(struct raw_reader *reader, struct error *err)
{
    struct cell cell = { reader->frame, .calls = !(raw_number(&reader->record) & 1) };
    return TELL(RAW_QUEUE_BLOCKS, .thread = reader->roles[reader->role - 1], .cell = cell);
}

static bool read_gpu_memory(struct raw_reader *reader, struct error *err)
{
    (void)err;
    uint64_t bytes = raw_number(&reader->record);
    reader->run->gpu_memory_bytes = (int64_t)MIN(bytes, MAX_MEMORY_BYTES);
    return true;
}

static bool read_end(struct raw_reader *reader, struct error *err)
{
    (void)err;
    reader->ended = true;
    if (reader->record.rest.size > 0) {
        uint64_t bytes = raw_number(&reader->record);
        reader->run->peak_memory_bytes = (int64_t)MIN(bytes, MAX_MEMORY_BYTES);
    }
    return true;
}

static bool read_record(struct raw_reader *reader, struct error *err)
{
    static const struct {
        bool (*read)(struct raw_reader *reader, struct error *err);
        bool needs_thread;
    } kinds[RAW_TYPE_COUNT] = {
        [RAW_HEADER] = { read_header, false },
        [RAW_ROLE] = { read_role, false },
        [RAW_PATH] = { read_path, false },
        [RAW_COUNTER] = { read_counter, false },
        [RAW_FRAME] = { read_frame, false },
        [RAW_THREAD] = { read_thread, false },
        [RAW_CELL] = { read_cell, true },
        [RAW_SPAN] = { read_span, true },
        [RAW_HOLD] = { read_hold, true },
        [RAW_READING] = { read_reading, true },
        [RAW_CHECKSUM] = { read_checksum, false },
        [RAW_PROBLEM] = { read_problem, false },
        [RAW_END] = { read_end, false },
        [RAW_PROGRAM] = { read_program, false },
        [RAW_LOG] = { read_log, true },
        [RAW_MACHINE] = { read_machine, false },
        [RAW_HOST] = { read_host, false },
        [RAW_MODULE] = { read_module, false },
        [RAW_GPU] = { read_gpu, false },
        [RAW_GPU_FRAME] = { read_gpu_frame, true },
        [RAW_GPU_MEMORY] = { read_gpu_memory, false },
        [RAW_SECTION] = { read_section, false },
        [RAW_GPU_BLOCKS] = { read_gpu_blocks, true },
    };
    uint64_t type = reader->record.type;
    if (type != RAW_HEADER && reader->ns_per_tick == 0)
        return damaged(err, "the header is missing");
    if (type >= RAW_TYPE_COUNT || !kinds[type].read)
        return true;
    if (kinds[type].needs_thread && !reader->role)
        return damaged(err, "a record belongs to no thread");

    bool ok = kinds[type].read(reader, err);
    return reader->record.damaged ? damaged(err, "a record is too short") : ok;
}

struct raw_reader *raw_reader_new(struct arena *arena, struct run *run, raw_listener *listener,
                                  void *context)
{
    struct raw_reader *reader = memory_resize(NULL, sizeof *reader);
    *reader = (struct raw_reader){ arena, run, listener, .context = context };
    reader->paths.arena = &reader->scratch;
    return reader;
}

void raw_reader_free(struct raw_reader *reader)
{
    arena_free(&reader->scratch);
    free(reader);
}

bool raw_reader_read(struct raw_reader *reader, FILE *file, uint64_t *offset, uint64_t end,
                     struct error *err)
{
    reader->record.end = *offset;
    while (!reader->ended && *offset < end && raw_record_next(file, &reader->record)) {
        *offset = reader->record.end;
        if (!read_record(reader, err))
            return fail_within(err, "byte %" PRIu64, reader->record.offset);
    }
    return !ferror(file) || fail(err, ERR_SYSTEM, "cannot read: %s", strerror(errno));
}

static int earliest_first(const void *a, const void *b)
{
    const struct log_message *first = a, *second = b;
    if (first->time_ns != second->time_ns)
        return first->time_ns < second->time_ns ? -1 : 1;
    int order = strcmp(first->thread, second->thread);
    return order ? order : strcmp(first->text, second->text);
}

/* Threads report in any order, and some in a frame that never ended. */
static void settle_logs(struct run *run)
{
    size_t kept = 0;
    for (size_t i = 0; i < run->log_count; i++)
        if (run->logs[i].frame < run->frame_count)
            run->logs[kept++] = run->logs[i];
    run->log_count = kept;
    if (kept)
        qsort(run->logs, kept, sizeof *run->logs, earliest_first);
}

const char *raw_reader_role(struct arena *arena, const struct raw_reader *reader, size_t id)
{
    return id >= 1 && id <= reader->role_count ? arena_text(arena, reader->roles[id - 1]) : NULL;
}

const char *raw_reader_path(struct arena *arena, const struct raw_reader *reader, size_t id)
{
    if (id < 1 || id > reader->paths.count)
        return NULL;
    return raw_paths_final_text(arena, &reader->paths, raw_paths_text(arena, &reader->paths, id));
}

struct section_marks raw_reader_marks(const struct raw_reader *reader)
{
    return reader->marks;
}

bool raw_reader_ended(const struct raw_reader *reader)
{
    return reader->ended;
}

void raw_reader_finish(const struct raw_reader *reader)
{
    struct run *run = reader->run;
    run->main_cpu_ns = whole_per_frame(reader, reader->main_cpu_ns);
    run->delay_ns = whole_per_frame(reader, reader->delay_ns);
    run->checksums = reader->has_checksum ? whole_per_frame(reader, reader->checksums) : NULL;
    settle_logs(run);
    raw_paths_finish(reader->arena, &reader->paths, run);
    if (reader->has_checksum)
        run->checksum = arena_printf(reader->arena, "%016" PRIx64, reader->checksum);
    if (!reader->ended)
        run_note(reader->arena, run, "recording_cut",
                 "the recording stops short, and other threads' last blocks may be missing: the "
                 "program crashed, was killed, left by _exit() or ran out of disk");
}
