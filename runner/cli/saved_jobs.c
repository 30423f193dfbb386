#include "runner/cli/saved_jobs.h"

#include "core/base/text.h"
#include "runner/os/files.h"

#define MAX_JOB_BYTES ((size_t)128 << 20)

bool saved_job_load(struct arena *arena, const char *path, struct job *job, struct error *err)
{
    struct bytes text;
    return file_read(arena, path, MAX_JOB_BYTES, &text, err) &&
           (job_parse(arena, text, job, err) || fail_within(err, "%s", path));
}

static struct words find_reports(struct arena *arena, const char *folder)
{
    struct words found = { 0 }, names = { 0 };
    const char *own = file_join(arena, folder, SAVED_JOB_FILE);
    if (file_kind(own) == FILE_REGULAR) {
        words_add(arena, &found, own);
    } else if (folder_list(arena, folder, &names.items, &names.count, &(struct error){ 0 })) {
        for (size_t i = 0; i < names.count; i++) {
            const char *inner = file_join(arena, folder, names.items[i]);
            if (file_kind(file_join(arena, inner, SAVED_JOB_FILE)) == FILE_REGULAR)
                words_add(arena, &found, file_join(arena, inner, SAVED_JOB_FILE));
        }
    }
    return found;
}

static bool is_earlier_merge(struct arena *arena, const struct shard_report *report,
                             const char *out)
{
    struct error ignored;
    const char *real = out ? file_absolute(arena, out, &ignored) : NULL;
    return real && !report->unreadable && !report->job.plan.shard &&
           text_equal(real, file_absolute(arena, file_folder(arena, report->place), &ignored));
}

struct shard_report *saved_shards_load(struct arena *arena, struct words folders, const char *out,
                                       size_t *count)
{
    struct shard_report *reports = NULL;
    *count = 0;
    for (size_t i = 0; i < folders.count; i++) {
        struct words paths = find_reports(arena, folders.items[i]);
        size_t before = *count;
        for (size_t j = 0; j < paths.count; j++) {
            struct shard_report report = { .place = paths.items[j] };
            struct error why;
            if (!saved_job_load(arena, report.place, &report.job, &why))
                report.unreadable = arena_text(arena, why.message);
            if (!is_earlier_merge(arena, &report, out))
                *arena_push(arena, reports, *count) = report;
        }
        if (*count == before)
            arena_push(arena, reports, *count)->unreadable = arena_printf(
                arena, "%s is no folder with a shard's " SAVED_JOB_FILE, folders.items[i]);
    }
    return reports;
}
