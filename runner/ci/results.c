/* The folder of --out. It may be one that the user keeps other things in. */
#include "runner/ci/ci.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/report/junit.h"
#include "core/report/markdown.h"
#include "runner/cli/saved_jobs.h"
#include "runner/forge/publish.h"
#include "runner/os/files.h"

enum report {
    REPORT_JSON,
    REPORT_MARKDOWN,
    REPORT_JUNIT,
    REPORT_CODE_QUALITY,
    REPORT_COUNT,
};

/* Each report's file, and a pattern for its first lines. */
static const struct {
    const char *name, *start;
} reports[REPORT_COUNT] = {
    [REPORT_JSON] = { SAVED_JOB_FILE, "{*\"job_format\":*" },
    [REPORT_MARKDOWN] = { "report.md", "## * framegate: *" },
    [REPORT_JUNIT] = { "junit.xml", "<?xml*<testsuite name=\"framegate*" },
    [REPORT_CODE_QUALITY] = { "code-quality.json", "[*\"check_name\": \"framegate\"*" },
};

static bool starts_like(const char *path, const char *pattern)
{
    char start[100] = { 0 };
    struct error ignored;
    FILE *file = file_kind(path) == FILE_REGULAR ? file_open(path, &ignored) : NULL;
    bool matches = file && fread(start, 1, sizeof start - 1, file) && text_matches(pattern, start);
    if (file)
        fclose(file);
    return matches;
}

bool ci_clear_results(const struct ci *ci, struct error *err)
{
    struct arena *arena = ci->cli->arena;
    const char *foreign = NULL;
    for (size_t i = 0; i < REPORT_COUNT; i++) {
        const char *path = file_join(arena, ci->options.out, reports[i].name);
        if (starts_like(path, reports[i].start) ||
            (i == REPORT_CODE_QUALITY && starts_like(path, "[]\n")))
            file_remove(path);
        else if (file_kind(path) == FILE_REGULAR)
            foreign = path;
    }
    if (foreign)
        return fail(err, ERR_USAGE,
                    "%s is not framegate's, and would be replaced; give another --out", foreign);
    uploads_remove_saved(file_join(arena, ci->options.out, CI_LOCAL_FOLDER));
    return true;
}

/* A folder of our own making hides itself from git. */
bool ci_make_out(const struct ci *ci, struct error *err)
{
    static const uint8_t everything[] = { '*', '\n' };
    const char *out = ci->options.out;
    bool ours = file_kind(out) == FILE_MISSING;
    return folder_make(out, err) &&
           (!ours || file_replace(file_join(ci->cli->arena, out, ".gitignore"),
                                  (struct bytes){ everything, sizeof everything }, err));
}

/* Releases the document. */
static void put_json(struct buffer *out, json_t *document)
{
    json_write(out, document, true);
    buffer_putc(out, '\n');
    json_decref(document);
}

void ci_write_reports(const struct ci *ci)
{
    struct buffer texts[REPORT_COUNT] = { 0 };
    put_json(&texts[REPORT_JSON], job_to_json(&ci->job));
    put_json(&texts[REPORT_CODE_QUALITY], gitlab_code_quality(&ci->job));
    report_markdown(&texts[REPORT_MARKDOWN], &ci->job, MARKDOWN_FILE_BYTES);
    report_junit(&texts[REPORT_JUNIT], &ci->job);

    for (size_t i = 0; i < REPORT_COUNT; i++) {
        struct error err;
        const char *path = file_join(ci->cli->arena, ci->options.out, reports[i].name);
        if (!file_replace(path, buffer_bytes(&texts[i]), &err)) {
            console_warn("%s", err.message);
            ci->cli->exit_code = EXIT_TROUBLE;
        }
        buffer_free(&texts[i]);
    }
}
