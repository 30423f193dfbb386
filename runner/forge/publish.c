#include "runner/forge/publish.h"

#include "runner/console/console.h"
#include "runner/forge/systems.h"

/* Past the usual printing, which would disarm these commands. */
static void put_commands(FILE *log, void (*write)(struct buffer *, const struct job *),
                         const struct job *job)
{
    struct buffer lines = { 0 };
    write(&lines, job);
    console_progress_clear();
    fputs(buffer_text(&lines), log);
    fflush(log);
    buffer_free(&lines);
}

bool forge_publish(const struct forge *forge, const struct job *job, FILE *log)
{
    struct arena arena = { 0 };
    bool ok = true;
    if (forge->system == FORGE_GITHUB) {
        if (!forge->relay)
            put_commands(log, github_annotations, job);
        ok = github_publish(&arena, forge, job);
    } else if (forge->system == FORGE_GITLAB) {
        ok = gitlab_publish(&arena, forge, job);
    } else if (forge->system == FORGE_TEAMCITY) {
        put_commands(log, teamcity_messages, job);
    }
    arena_free(&arena);
    return ok;
}
