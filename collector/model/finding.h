/* From changes in single series to findings, and from those to the findings already known. Places
 * count the points of a window of history. Nothing here touches the database. */
#ifndef COLLECTOR_MODEL_FINDING_H
#define COLLECTOR_MODEL_FINDING_H

#include "core/stats/changes.h"

enum direction {
    DIRECTION_SLOWER,
    DIRECTION_FASTER,
    DIRECTION_CHANGED, /* only counters moved */
    DIRECTION_COUNT,
};
extern const char *const direction_names[DIRECTION_COUNT];

/* In the order that a finding lists them. */
enum subject_kind {
    SUBJECT_FRAME_TIME, /* its mean */
    SUBJECT_SECTION,    /* likewise, in one section */
    SUBJECT_FRAME_FIGURE,
    SUBJECT_BLOCK,
    SUBJECT_WAIT_BLOCK,
    SUBJECT_COUNTER,
};

/* What a series measures. */
struct subject {
    enum subject_kind kind;
    const char *metric;
    const char *thread, *name; /* as far as it has them */
};

struct shift {
    const struct subject *subject;
    struct change_point change;
    bool comes_or_goes; /* a block that is absent on one side */
};

struct shifts {
    struct shift *items;
    size_t count;
    size_t series_count; /* that were searched */
};

/* Either array may be NULL. */
struct window {
    size_t count;
    const bool *cuts;    /* nothing is looked for between this place and the one before */
    const bool *skipped; /* it has no times of the kind that is searched */
};

/* Appends the changes in one series. NaN is absent; for a block it is overwritten with zero. */
void shifts_find(struct arena *arena, const struct subject *subject, double *values,
                 struct window window, struct shifts *shifts);

struct finding {
    struct change_point lead; /* the clearest of its changes, which says where it is */
    struct shift *shifts;     /* by their subject's kind; blocks by the time that they explain */
    size_t shift_count;
    enum direction direction;
    const struct shift *culprit; /* or NULL */
    double before_ms, after_ms;  /* the mean frame time */
    bool adjusted;               /* its times are */
};

struct findings {
    struct finding *items; /* oldest first */
    size_t count;
};

/* `frame_ms` holds the mean frame time at each place. Reorders the shifts. */
struct findings findings_group(struct arena *arena, struct shifts shifts, const double *frame_ms,
                               struct window window);

/* A finding from shifts that are known to belong together. The first is the mean frame time's. */
struct finding finding_of_shifts(struct shifts shifts);

/* Whether a block that came or went has mostly another's time: it is larger than the frame's whole
 * change, as after a rename or a new mark inside another block. It is then no culprit. */
bool block_time_only_moved(double block_ms, double frame_change_ms);

/* For qsort. */
int finding_compare(const void *left, const void *right);

/* Of history that a window shows, it judges only the part that has enough points around it. */
struct judged {
    ptrdiff_t start, end;
};

/* A finding from an earlier scan. Its places may lie outside the window. */
struct known_finding {
    enum change_kind kind;
    enum direction direction;
    ptrdiff_t from, to;
    bool withdrawn;
};

struct revision {
    enum {
        REVISION_ADD,
        REVISION_REPLACE,
        REVISION_EXTEND, /* drift that began before the judged part has gone on */
        REVISION_WITHDRAW,
    } action;
    size_t found, known; /* indices, as far as the action has them */
};

/* What has to be done to the known findings, so that they agree with those just found. */
struct revision *findings_reconcile(struct arena *arena, struct findings found,
                                    const struct known_finding *known, size_t known_count,
                                    struct judged judged, size_t *count);

#endif
