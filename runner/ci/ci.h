/* One `framegate ci` job, as docs/ci.md describes it. The steps are called in the order below, and
 * each is in the file of its name. */
#ifndef RUNNER_CI_CI_H
#define RUNNER_CI_CI_H

#include "core/report/job.h"
#include "runner/ci/acceptance.h"
#include "runner/ci/revisions.h"
#include "runner/ci/upload.h"
#include "runner/cli/lock.h"
#include "runner/source/builds.h"

#define CI_DEFAULT_OUT "framegate-results"

/* Zero and NULL leave it to framegate.yml. */
struct ci_options {
    struct revisions_options revisions;
    struct words benchmarks, variants;
    const char *out, *machine;
    double max_time_s;
    size_t shard, shard_count;
    bool no_build;
    bool backfills; /* the commit is not checked out, and may have its history already */
    struct acceptance allowed;
    int explain; /* an enum ab_explain, or EXPLAIN_OF_FILE */
};

struct ci {
    struct cli *cli;
    struct ci_options options;
    struct cli_lock lock;

    /* ci_prepare */
    struct forge forge;
    struct revisions revisions;
    struct origin origin; /* its git is NULL without a repository */
    struct config gate;   /* decides what is measured and how it is judged */
    struct config head;   /* the same, but with head's way of building */
    bool gate_is_bases;   /* otherwise head chose it */
    bool first;           /* the base has no framegate.yml, so there is nothing to compare with */
    struct machine machine;
    struct job job;

    /* ci_plan */
    struct words untouched; /* benchmarks that the change cannot have slowed */

    /* ci_connect */
    struct collector collector;
    const char *offline; /* why nothing can be uploaded; NULL if it can */
    struct acceptances acceptances;
    struct commit_parents *ancestry; /* of the commit in history, and of a stored base */
    size_t ancestry_count;
    struct commit_details details;
    bool stored; /* baselines come from the collector */

    /* ci_measure */
    double time_left_s;
    size_t comparisons_left, comparisons_in_gate;
};

/* Finds the revisions and the gate, and begins the job. Nothing is built, written or uploaded. */
MUST_USE bool ci_prepare(struct ci *ci, struct error *err);

/* Decides what is skipped, and what is left to other shards. Without it, all is measured. */
MUST_USE bool ci_plan(struct ci *ci, struct error *err);

/* Gathers what the collector and git know of the job. Being offline is not a failure. */
MUST_USE bool ci_connect(struct ci *ci, struct error *err);

/* Gives the job an entry for each benchmark, variant and reference. What cannot be measured becomes
 * an entry too, so this fails only on an interrupt. */
MUST_USE bool ci_measure(struct ci *ci, struct error *err);

/* The folder of --out, in results.c. An earlier job's reports are removed first, so that they
 * cannot pass for those of one that fails early. Nothing else is removed or replaced. */
MUST_USE bool ci_clear_results(const struct ci *ci, struct error *err);
MUST_USE bool ci_make_out(const struct ci *ci, struct error *err);
void ci_write_reports(const struct ci *ci);

/* Shared by the steps. */

/* Whether the options leave it in. */
bool ci_selects(const struct ci *ci, const struct config_benchmark *benchmark, const char *variant);

/* Whether the plan does too. */
bool ci_measures(const struct ci *ci, const struct config_benchmark *benchmark,
                 const char *variant);

bool ci_compares_with_pin(const struct ci *ci, const struct config_benchmark *benchmark);

/* Fails if the options name what the gate lacks, or leave nothing in. */
MUST_USE bool ci_check_selection(const struct ci *ci, struct error *err);

/* Whether history is measured against a reference, which takes a collector and other revisions. */
bool ci_adjusts(const struct ci *ci);

/* Turns from stored baselines to A/B runs, because the job is offline. */
void ci_forgo_stored(struct ci *ci);

/* collector_reference, unless the job is offline. */
MUST_USE bool ci_ask_history(struct ci *ci, const struct submit_request *request,
                             struct reference_reply *reply, struct error *why);

/* Sends the upload and gives the reply; or else saves it, and gives NULL and the reason. */
MUST_USE json_t *ci_send(struct ci *ci, const struct job_upload *upload, struct error *why);

/* Within --out: the runs of a job that is not recorded. The next one replaces them. */
#define CI_LOCAL_FOLDER "local-runs"

#endif
