/* One CI job: every benchmark that it measured or judged. docs/results.md describes its JSON. */
#ifndef CORE_REPORT_JOB_H
#define CORE_REPORT_JOB_H

#include "core/comparison/comparison.h"

#define JOB_MAX_ENTRIES 10000

enum job_against {
    AGAINST_NOTHING, /* only measured, as on the main branch */
    AGAINST_BASE,    /* the base's build, run here */
    AGAINST_STORED,  /* the collector's baseline */
    AGAINST_PIN,     /* a pinned release */
};

/* The mean frame time against another commit's; that is NULL if there is none. */
struct change_from {
    const char *commit;
    struct interval percent;
};

/* A benchmark that is held against both its base and a pin has two entries. */
struct job_entry {
    const char *benchmark, *variant;
    enum job_against against;
    const char *revision;         /* that it is held against, or the pin's name */
    const char *reproduce, *link; /* a command, and the dashboard's page */

    struct words owners; /* of the culprit of a regression */

    /* At most one of these four. */
    bool skipped; /* the change touches none of its paths */
    struct note error;
    const struct comparison *comparison;
    size_t measured_runs;
    struct frame_figures measured;

    /* Of a commit of history that was measured. */
    struct change_from from_reference, step;
};

/* What one entry is to be about, and which shard is to give it. */
struct job_task {
    const char *benchmark, *variant;
    bool pinned;
    size_t shard;
};

/* Shards count from 1. All is zero for a job that is whole. */
struct job_plan {
    size_t shard, shard_count;
    struct job_task *tasks; /* of all the shards */
    size_t task_count;
};

/* Text is NULL where there is none. */
struct job {
    const char *name; /* tells the job from others on the same pull request; each has one comment */
    const char *commit, *branch;
    const char *pull_request, *head_commit; /* a merge build's `commit` is not its head */
    const char *base_commit;
    bool strict;
    struct job_plan plan;
    struct caveats caveats;
    struct job_entry *entries;
    size_t entry_count;
};

/* Copies the entry and all that it points to. With an `error`, the entry records that. */
void job_add(struct arena *arena, struct job *job, const struct job_entry *entry,
             const struct error *error);

/* What a job or an entry asks of the exit code, from best to worst. Report-only results pass. */
enum job_state {
    JOB_PASSED,
    JOB_UNDECIDED,
    JOB_WITHHELD, /* undecided, for a cause that more runs cannot cure */
    JOB_REGRESSED,
    JOB_BROKEN, /* something could not be measured */
};
enum job_state job_state_of(enum verdict verdict);
enum job_state job_state(const struct job *job);
enum job_state job_entry_state(const struct job_entry *entry);

/* Whether that state fails this job: undecided does only if the job is strict. */
bool job_fails_on(const struct job *job, enum job_state state);

/* The entries, worst first: regressions, errors, undecided, and then the rest. */
const struct job_entry **job_ranked(struct arena *arena, const struct job *job);

/* The document, which the caller owns. */
json_t *job_to_json(const struct job *job);

/* A saved job. It goes by the entries, and not by the document's own verdict. */
MUST_USE bool job_parse(struct arena *arena, struct bytes text, struct job *job, struct error *err);

/* The line that the entry's regression is put down to, if it is in the project; otherwise NULL. */
const struct source_line *job_entry_suspect(const struct job_entry *entry);

#endif
