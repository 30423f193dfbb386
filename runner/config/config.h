/* framegate.yml, as docs/config.md describes it. A config that was read is valid, and every default
 * is filled in. Paths are relative to the folder that holds the file. */
#ifndef RUNNER_CONFIG_CONFIG_H
#define RUNNER_CONFIG_CONFIG_H

#include "runner/ab/ab.h"
#include "runner/identify/build.h"

#define CONFIG_FILE "framegate.yml"
#define CONFIG_MAX_BYTES ((size_t)1 << 20)
#define CONFIG_MAX_ENTRIES 256 /* of benchmarks, of variants, and of any list */

/* Gives a benchmark's command the absolute path of the variant's binary. */
#define CONFIG_BINARY_VARIABLE "FRAMEGATE_BINARY"
/* Gives it, and the build, the variant's name. */
#define CONFIG_VARIANT_VARIABLE "FRAMEGATE_VARIANT"
#define CONFIG_PROBE_VARIABLE "FRAMEGATE_PROBE"

/* In a tree that framegate builds in, for a variant that has `with`. */
#define CONFIG_OWN_FOLDER ".framegate-with"
#define CONFIG_OWN_PROFILE CONFIG_OWN_FOLDER "/profile"
#define CONFIG_OWN_FLAGS CONFIG_OWN_FOLDER "/flags" /* where the program cannot record them */

#define CONFIG_PROFILE_IN_COLLECTOR "collector" /* as a variant's `profile` */

/* What framegate adds to a project's own build. */
enum {
    WITH_LTO = 1,
    WITH_PGO = 2,
    WITH_BOLT = 4,
    WITH_RECORDED_FLAGS = 8, /* and nothing else; the others imply it */
};

/* A way of building. A file that names none has one, called DEFAULT_NAME. */
struct config_variant {
    const char *name;
    const char *renamed_from; /* may be NULL */
    const char *build;        /* a shell command; NULL if there is nothing to build */
    struct words with_names;
    unsigned with;
    double build_timeout_s;
    struct words cache_ignore;   /* patterns of variables that do not affect the build */
    struct words binaries;       /* none, one, or one for each layout */
    struct build_options stated; /* all but `binary` */

    bool output_may_differ; /* from another variant's, as with -ffast-math */

    /* For PGO: a shell command that makes the instrumented program, unless the variant has `with`,
     * and the benchmarks that are then run with it. None if framegate cannot train it. */
    const char *instrument;
    const struct config_benchmark *training;
    size_t training_count;
    bool retrains; /* every build makes its profile anew, that way or its own */

    /* WITH_PGO uses this in place of training. Its hash is given if it lies outside the project. */
    const char *given_profile, *given_sha256;
    bool wants_stored_profile; /* from the collector; it trains until it is given one */
};

/* A release that a benchmark is held against, besides its base. */
struct config_pin {
    const char *revision; /* NULL for none */
    double threshold_pct;
};

struct config_benchmark {
    const char *name, *command;
    const char *version, *capture, *renamed_from; /* may be NULL */
    struct import_options import;                 /* for the capture */
    int hook;
    size_t frames;
    struct loading_screen loading;
    struct words inputs;
    struct words paths; /* patterns; a change that touches none may skip it. None: it always runs */
    const char *setup, *teardown; /* may be NULL */
    double length_s;              /* of a run, as the file states it; 0 if it does not */
    struct words variants;        /* those it runs in: at least one, and each exists */

    size_t runs; /* when it is measured alone */
    double timeout_s;
    const int *accepted_codes;
    size_t accepted_code_count;

    struct policy policy; /* with the file's own defaults; the caller sets job_benchmarks */
    struct config_pin pin;
};

/* For an option that overrules `explain`, while it is not given. */
#define EXPLAIN_OF_FILE (-1)

enum config_baseline {
    BASELINE_AB,
    BASELINE_STORED,
    BASELINE_COUNT,
};
extern const char *const config_baseline_names[BASELINE_COUNT];

struct config {
    struct config_benchmark *benchmarks; /* at least one, in the file's order */
    size_t benchmark_count;
    struct config_variant *variants;
    size_t variant_count;

    bool strict;
    bool adjusted;        /* history is measured against a reference */
    bool accept_trailers; /* a commit's trailer may accept a regression */
    double max_time_s;    /* for all of a job's comparisons together */
    bool max_time_is_given, variants_are_given;
    enum config_baseline baseline;
    enum ab_schedule schedule;
    int explain;      /* an enum ab_explain */
    size_t min_pairs; /* 0 when the file does not say */

    const char *main_branch, *fetch, *revisions, *machine; /* NULL when the file does not say */
    struct words overlay; /* plain paths, all inside the file's folder */
};

/* A mistake is reported as "NAME:LINE: ...". */
MUST_USE bool config_parse(struct arena *arena, const char *name, struct bytes text,
                           struct config *config, struct error *err);

/* Reads the folder's framegate.yml. ERR_NOT_FOUND if it has none. */
MUST_USE bool config_load(struct arena *arena, const char *folder, struct config *config,
                          struct error *err);

/* The absolute path of the nearest folder that has a framegate.yml, from here up to the top of the
 * checkout. NULL, with ERR_NOT_FOUND, if there is none. */
MUST_USE const char *config_find(struct arena *arena, struct error *err);

/* A relative path with single forward slashes between its parts, and no part ".". */
const char *config_plain_path(struct arena *arena, const char *path);

/* Paths meet no shell, so this puts in the one variable that they need. NULL stays NULL. */
const char *config_with_variant_name(struct arena *arena, const char *path, const char *name);

/* The benchmark in another revision's file, under its name or its former one; or NULL. */
const struct config_benchmark *config_same_benchmark(const struct config *other,
                                                     const struct config_benchmark *benchmark);

/* The benchmark's version in another revision's file, or its own if that file lacks it. */
const char *config_version_in(const struct config *other, const struct config_benchmark *benchmark);

/* NULL if there is none of that name; `err`, which may be NULL, then says what there is. */
const struct config_benchmark *config_find_benchmark(const struct config *config, const char *name,
                                                     struct error *err);
const struct config_variant *config_find_variant(const struct config *config, const char *name,
                                                 struct error *err);

#endif
