/* The document of one CI job: every benchmark it measured or judged. docs/results.md describes it.
 * Functions that read a job accept any JSON, and go by its entries, not by its own totals. */
#ifndef CORE_REPORT_JOB_H
#define CORE_REPORT_JOB_H

#include "core/verdict/verdict.h"

#define JOB_FORMAT 1
#define JOB_MAX_ENTRIES 10000

/* NULL where there is none. */
struct job_facts {
    const char *name; /* tells the job from others on the same pull request; each has one comment */
    const char *commit, *branch;
    const char *pull_request, *head_commit; /* a merge build's `commit` is not its head */
    const char *base_commit;
    bool strict;
};

enum job_against {
    AGAINST_NOTHING, /* only measured, as on the main branch */
    AGAINST_BASE,    /* the base's build, run here */
    AGAINST_STORED,  /* the collector's baseline */
    AGAINST_PIN,     /* a pinned release */
};

/* A benchmark that is held against both its base and a pin has two entries. */
struct job_entry {
    const char *benchmark, *variant;
    enum job_against against;
    const char *reference; /* the revision or the pin's name; may be NULL */

    /* One of these three. */
    json_t *result;                       /* the job takes a reference of its own */
    const struct frame_figures *measured; /* over `run_count` runs */
    const struct error *error;
    size_t run_count;

    const char *reproduce, *link; /* a command and the dashboard's page; may be NULL */
};

/* The caller releases the job with json_decref. */
json_t *job_new(const struct job_facts *facts);
void job_add(json_t *job, const struct job_entry *entry);
/* Saying the same thing twice adds nothing. */
void job_add_caveat(json_t *job, const char *code, const char *message);

/* What a job or an entry asks of the exit code, from best to worst. Report-only results pass. */
enum job_state {
    JOB_PASSED,
    JOB_UNDECIDED,
    JOB_REGRESSED,
    JOB_BROKEN, /* something could not be measured */
};
enum job_state job_state(const json_t *job);
enum job_state job_entry_state(const json_t *entry);

/* Whether that state fails this job: undecided does only if the job is strict. */
bool job_fails_on(const json_t *job, enum job_state state);

/* The entries, worst first: regressions, errors, undecided, and then the rest. */
const json_t **job_entries(struct arena *arena, const json_t *job, size_t *count);

/* A saved job, which the caller owns. NULL if the text is something else. */
MUST_USE json_t *job_parse(struct bytes text, struct error *err);

#endif
