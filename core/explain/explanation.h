/* Which functions and lines take other time in head than in base, from the profiles of pairs of
 * runs. docs/functions.md has the method. It explains a verdict, and never decides one. */
#ifndef CORE_EXPLAIN_EXPLANATION_H
#define CORE_EXPLAIN_EXPLANATION_H

#include "core/run/profile.h"
#include "core/run/run.h"

/* Lines that head has in place of base's. A side with none has the line before as its start. */
struct hunk {
    size_t base_start, base_count, head_start, head_count;
};

/* How the code in a source file differs between the sides. Comments and spaces do not count. */
struct file_edits {
    const char *file; /* as head's profiles name it */
    struct hunk *hunks;
    size_t hunk_count;
    size_t *lines; /* of head, that were edited; where code was only removed, the one before */
    size_t line_count;
};

/* In a profile, a lambda has this name, followed by " at line N" where that is known. */
#define LAMBDA_NAME "lambda"

struct explain_input {
    const struct run *base, *head; /* paired, and each with a profile */
    size_t pairs;
    const struct file_edits *files; /* those of which both versions could be read */
    size_t file_count;
    double least_ms;       /* a smaller change in a function is not worth naming */
    bool inlining_differs; /* the sides are the same code, built in other ways */
};

enum function_status {
    FUNCTION_UNCLEAR,
    FUNCTION_SLOWER,
    FUNCTION_FASTER,
    FUNCTION_STATUS_COUNT,
};

/* A line of head. */
struct source_line {
    const char *function, *file;
    size_t line;
};

/* Times are CPU time in a frame, with that of the libraries that the function calls. */
struct function_change {
    const char *name, *file;
    const char *includes;       /* the costliest function that counts as part of it; or NULL */
    const char *thread, *block; /* where most of the change is */
    bool wait;                  /* that block is one */
    enum function_status status;
    double base_ms, head_ms, change_ms, low_ms, high_ms;
    struct line_change {
        size_t line;
        double change_ms;
    } * lines; /* those that rose most */
    size_t line_count;
    enum known edited;
    struct source_line edit; /* the edited line nearest to the rise, here or in a caller */
};

#define EXPLANATION_MAX_CALLS 1500

/* A function under one chain of callers. */
struct call_node {
    size_t parent; /* from 1, and before this one; 0 for a thread, whose name this then is */
    const char *name;
    double base_ms, head_ms; /* its own, with what it calls that is too small to list */
    enum function_status status;
};

struct explanation {
    const char *clock;
    size_t pairs, samples;
    const char *note;                  /* why there is less than there could be, as sentences */
    struct function_change *functions; /* the largest rise first */
    size_t function_count;
    struct call_node *calls;
    size_t call_count;
};

/* Takes at least two pairs, and borrows from them. */
struct explanation explanation_make(struct arena *arena, const struct explain_input *input);

/* The function to look at first; NULL if none is clearly slower. */
const struct function_change *explanation_suspect(const struct explanation *explanation);

/* False for code that is known only by its file or kind, such as "(godot3)". */
bool function_has_name(const struct function_change *function);

/* Where to look in it: its edit, or else the line that rose most. `line` may be 0. */
struct source_line function_suspect_line(const struct function_change *function);

/* The members "sampling", "functions" and "calls". */
void explanation_fields(struct codec codec, struct explanation *explanation);
void source_line_field(struct codec codec, const char *name, struct source_line *line);
void functions_field(struct codec codec, struct function_change **functions, size_t *count);

/* From those members alone. Any JSON, or NULL, can be read. */
struct explanation explanation_from_json(struct arena *arena, const json_t *object);

#endif
