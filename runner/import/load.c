#include "runner/import/load.h"

#include "core/base/text.h"
#include "runner/import/formats.h"
#include "runner/os/files.h"

#include <string.h>

#define MAX_NAMED_FILES 5

struct loader {
    struct arena *arena;
    const struct import_options *options;
    struct run_set *set;
    bool saw_streams, saw_markers, saw_columns;
    bool takes_any_table;     /* even one whose file name promises no frames */
    const char *format_title; /* of the last run */
    const char **skipped;
    size_t skipped_count;
};

PRINTF_LIKE(3, 4) static void note(struct loader *loader, const char *code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    *arena_push(loader->arena, loader->set->notes, loader->set->note_count) =
        (struct note){ code, arena_vprintf(loader->arena, format, args) };
    va_end(args);
}

/* `foreign` is set for a file that could be read and is in no format of ours. */
static bool load_file(struct loader *loader, const char *path, bool takes_any_table, bool *foreign,
                      struct error *err)
{
    *foreign = false;
    FILE *file = file_open(path, err);
    if (!file)
        return false;

    struct imported imported;
    bool ok = format_read(loader->arena, file, loader->options, &imported, err);
    const struct format *format = imported.format;
    fclose(file);
    if (!ok || (format->is_unsure && !takes_any_table)) {
        *foreign = format ? format->is_unsure && !takes_any_table : err->kind == ERR_INPUT;
        return !ok && fail_within(err, "%s", path);
    }

    struct run_set *set = loader->set;
    for (size_t i = 0; i < imported.count; i++) {
        size_t path_count = set->count;
        *arena_push(loader->arena, set->paths, path_count) = path;
        *arena_push(loader->arena, set->runs, set->count) = imported.runs[i];
    }
    loader->format_title = format->title;
    loader->saw_streams |= format->has_streams;
    loader->saw_markers |= format->has_markers;
    loader->saw_columns |= format->has_columns;
    return true;
}

static bool ends_with_any(const char *name, const char *const *endings, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text_ends_with(name, endings[i]))
            return true;
    return false;
}

/* A backup reads as well as its original, and would count as a second run. */
static bool is_backup(const char *name)
{
    static const char *const endings[] = { "~", ".bak", ".orig", ".tmp", ".part" };
    return text_starts_with(name, "~$") || ends_with_any(name, endings, COUNT(endings));
}

/* Passing over one of these would hide a capture that failed. */
static bool promises_frames(const char *name)
{
    static const char *const endings[] = { ".fgrun", ".fgraw", ".csv", ".tsv" };
    return ends_with_any(name, endings, COUNT(endings)) && !text_ends_with(name, "summary.csv");
}

static bool load_entry(struct loader *loader, const char *folder, const char *name,
                       struct error *err)
{
    const char *path = file_join(loader->arena, folder, name);
    const char *lowercase = text_lowercase(loader->arena, name);
    enum file_kind kind = file_kind(path);
    if (kind == FILE_FOLDER && text_starts_with(name, LOAD_EARLIER_PREFIX))
        return true;

    if (kind != FILE_FOLDER && kind != FILE_SPECIAL && !is_backup(lowercase)) {
        bool foreign;
        bool promises = promises_frames(lowercase);
        if (load_file(loader, path, promises || loader->takes_any_table, &foreign, err))
            return true;
        if (!foreign || promises)
            return false;
    }
    *arena_push(loader->arena, loader->skipped, loader->skipped_count) =
        kind == FILE_FOLDER ? file_join(loader->arena, name, "") : name;
    return true;
}

static const char *skipped_names(const struct loader *loader)
{
    struct buffer names = { 0 };
    for (size_t i = 0; i < MIN(loader->skipped_count, MAX_NAMED_FILES); i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", loader->skipped[i]);
    if (loader->skipped_count > MAX_NAMED_FILES)
        buffer_printf(&names, " and %zu more", loader->skipped_count - MAX_NAMED_FILES);
    return buffer_finish(&names, loader->arena);
}

static void keep_side(struct run_set *set, enum side_name side)
{
    size_t counts[SIDE_COUNT] = { 0 };
    for (size_t i = 0; i < set->count; i++)
        counts[set->runs[i].side]++;
    if (side == SIDE_NONE || counts[SIDE_NONE] || !counts[side])
        return;

    size_t kept = 0;
    for (size_t i = 0; i < set->count; i++) {
        if (set->runs[i].side == side) {
            set->paths[kept] = set->paths[i];
            set->runs[kept++] = set->runs[i];
        }
    }
    set->count = kept;
}

static bool load_entries(struct loader *loader, const char *folder, struct error *err)
{
    const struct run_set *set = loader->set;
    const char **names;
    size_t count;
    if (!folder_list(loader->arena, folder, &names, &count, err))
        return false;

    /* Twice the limit leaves room for both sides of an A/B test. */
    for (size_t i = 0; i < count && set->count <= 2 * SUBMISSION_MAX_RUNS; i++)
        if (names[i][0] != '.' && !load_entry(loader, folder, names[i], err))
            return false;
    return true;
}

/* Beside real runs, a file such as seeds.txt is no run, though it has one number a line. */
static bool load_folder(struct loader *loader, const char *folder, struct error *err)
{
    struct run_set *set = loader->set;
    if (!load_entries(loader, folder, err))
        return false;
    if (set->count == 0) {
        *loader = (struct loader){ loader->arena, loader->options, set, .takes_any_table = true };
        if (!load_entries(loader, folder, err))
            return false;
    }
    if (set->count <= 2 * SUBMISSION_MAX_RUNS)
        keep_side(set, loader->options->side);

    if (set->count > SUBMISSION_MAX_RUNS)
        return fail(err, ERR_LIMIT, "%s holds more than the limit of %d runs", folder,
                    SUBMISSION_MAX_RUNS);
    if (set->count == 0 && loader->skipped_count)
        return fail(err, ERR_INPUT, "%s holds no runs, only %s", folder, skipped_names(loader));
    if (set->count == 0)
        return fail(err, ERR_INPUT, "%s holds no runs; record some with `framegate run`", folder);
    if (loader->skipped_count)
        note(loader, "files_skipped", "Passed over what is not a run in %s: %s.", folder,
             skipped_names(loader));
    return true;
}

const char *runs_differ_in(const struct run *a, const struct run *b)
{
    if (a->side != b->side)
        return "side of an A/B test";
    if (!text_equal(a->source.frame_time, b->source.frame_time))
        return "definition of frame time";
    if (!a->profile != !b->profile)
        return "way of recording";
    if (!text_equal(a->machine.name, b->machine.name))
        return "machine";

    /* One side of an A/B test may take turns with several builds, on purpose. */
    if (a->side != SIDE_NONE)
        return NULL;
    if (!text_equal(a->command, b->command))
        return "command";
    return builds_have_same_code(&a->build, &b->build) ? NULL : "binary";
}

static void note_mixture(struct loader *loader)
{
    const struct run_set *set = loader->set;
    for (size_t i = 1; i < set->count; i++) {
        const char *difference = runs_differ_in(&set->runs[0], &set->runs[i]);
        if (difference) {
            note(loader, "mixed_runs",
                 "%s and %s differ in their %s, yet count as repeats of one measurement. Give each "
                 "a folder of its own.",
                 set->paths[0], file_name(set->paths[i]), difference);
            return;
        }
    }
}

static void note_idle_option(struct loader *loader, const char *option, const char *path)
{
    note(loader, "option_ignored", "--%s does not apply to %s (%s) and was ignored.", option, path,
         loader->format_title);
}

bool load_runs(struct arena *arena, const char *path, const struct import_options *options,
               struct run_set *set, struct error *err)
{
    *set = (struct run_set){ 0 };
    struct loader loader = { .arena = arena, .options = options, .set = set };
    bool foreign;
    if (file_kind(path) == FILE_FOLDER ? !load_folder(&loader, path, err)
                                       : !load_file(&loader, path, true, &foreign, err))
        return false;

    note_mixture(&loader);
    if (options->stream && !loader.saw_streams)
        note_idle_option(&loader, "stream", path);
    if (options->frame_marker && !loader.saw_markers)
        note_idle_option(&loader, "frame-marker", path);
    if (options->frame_column && !loader.saw_columns)
        note_idle_option(&loader, "frame-column", path);
    return true;
}
