/* What the probe keeps, for the process and for each thread, and the memory that holds it. */
#ifndef PROBE_SOURCE_STATE_H
#define PROBE_SOURCE_STATE_H

#include "../framegate.h"
#include "observer.h"
#include "os.h"

enum state {
    STATE_UNASKED, /* the environment has not been read yet */
    STATE_RECORDING,
    STATE_IDLE,
    STATE_STOPPED,
};

enum symbol_kind {  /* parent   label    number    text  */
    SYMBOL_PLACE,   /*                   line      file  */
    SYMBOL_LABEL,   /* place    function is wait   name  */
    SYMBOL_PATH,    /* path     label                    */
    SYMBOL_COUNTER, /*                             name  */
    SYMBOL_ROLE,    /*                             name  */
    SYMBOL_PROBLEM, /*          label    problem         */
    SYMBOL_MODULE,  /*                             path  */
    SYMBOL_FIBER,   /*                   address   name  */
    SYMBOL_KIND_COUNT,
};

static const uint32_t symbol_limits[SYMBOL_KIND_COUNT] = {
    1 << 17, 1 << 17, 65536, 16384, 4096, 64, MAX_MODULES, 65536,
};

/* The value that any thread last set a counter to. */
struct gauge {
    SHARED uint64_t bits, is_set, is_listed;
    const struct symbol *next; /* of the counters that were ever set */
};

/* Anything the threads must agree on. It is identified by content, never changes and is never
 * freed, so it outlives the library whose string it was made from. */
struct symbol {
    enum symbol_kind kind;
    const struct symbol *parent, *label;
    int number;
    const char *text;

    uint32_t id; /* from 1, within its kind */
    uint64_t hash;
    const struct symbol *next;
    fg_context *context;             /* of a fiber */
    struct gauge *gauge;             /* of a counter */
    SHARED bool is_timed_by_program; /* of a GPU's role */
};

/* A path or a counter on one thread, with its sums for the frame that thread is in. */
struct node {
    const struct symbol *symbol, *label;
    struct node *parent;
    int64_t self, total;
    int64_t entered; /* since when the outermost open call is missing from `total` */
    uint32_t calls, open;
    uint32_t path_id; /* its symbol's, kept here to spare a cache miss; 0 for a counter */
    bool touched, leaks, is_marker;
    struct node *next_touched;
    double value;
    uint64_t checked_frame; /* when it was last known not to have leaked */
    struct node *next_allocated;
};

/* Where a label leads from a node: to a child or, for recursion, to the node or an ancestor. */
struct edge {
    const struct node *from;
    const struct symbol *label;
    struct node *to;
};

struct call {
    struct node *node;
    const void *owner; /* the function that began it, the scope's variable, or NULL for fg_push */
    uintptr_t position;
    int64_t start;
    bool scoped;
};

struct saved_call {
    const struct symbol *label;
    const void *owner;
    uintptr_t position;
    bool scoped;
};

struct fg_context {
    bool running;
    struct fg_context *outer; /* that resumed it */
    size_t base;              /* the depth of its thread at that moment */
    struct saved_call *saved;
    size_t saved_count, capacity;
};

enum {
    MAX_NUMBER_BYTES = 10,
    SMALL_RECORD_BYTES = 2 + 4 * MAX_NUMBER_BYTES,
    LARGE_RECORD_BYTES = 2 * SMALL_RECORD_BYTES + 3 * MAX_NAME_BYTES,
    BATCH_BYTES = 8192,
    QUEUE_BYTES = 1 << 17,
};

struct thread {
    SHARED bool
        busy;       /* inside the probe; the one field that another thread reads before stopping */
    uint64_t epoch; /* while it equals the probe's, `origin` and `frame` are current */
    int64_t origin;
    uint64_t frame;
    int64_t frame_start;
    int64_t now; /* of the latest probe call; all time before it has been charged to a node */
    int64_t mark_ticks, mark_counted; /* of its last frame mark, and how many are in this frame */

    struct node *current;
    struct call *calls;
    size_t depth, call_capacity;
    size_t dropped_calls;       /* open above `calls`, which had no room for them */
    struct fg_context *context; /* the innermost that is running */
    struct fg_context *fiber;   /* the one that fg_switch last chose */
    bool marker_ended, marks_quickly;
    struct edge *edges;
    size_t edge_count, edge_mask;
    struct node *touched, *allocated;
    struct node root, overflow;
    struct node *program; /* under a hook, the block that gets the root's own time */
    unsigned span_counts[SPAN_LEVELS];

    /* The end that took a block from another function, in case that function's own end follows. */
    const struct symbol *suspect;
    const void *robbed;

    const struct symbol *role;
    uint32_t lane;
    struct thread *next;

    size_t batch_size;
    uint8_t batch[BATCH_BYTES];
};

static struct {
    /* Changed under LOCK_QUEUE. Times are ticks since `origin`. */
    SHARED enum state state;
    SHARED uint64_t epoch; /* advances whenever threads must look at this group again */
    uint64_t frame;
    int64_t frame_start;
    int64_t origin;  /* moves on by the time for which the clock is parked */
    unsigned parked; /* how many threads hold the clock still */
    int64_t parked_at;

    /* Constant while recording. */
    fg_options options;  /* its functions only */
    uint64_t last_frame; /* after which the process ends; 0 for none */
    bool exits_fully;    /* then, so that a build for PGO writes its profile */
    bool uses_tsc;
    char marker[MAX_NAME_BYTES + 1]; /* the block or named frame that ends frames, or empty */
    int64_t ticks_per_second;
    int64_t started_ns; /* on the system's clock */
    int64_t cpu_origin_ns;
    struct observer *observer; /* NULL without the hook */
    const struct symbol *main_role, *other_role, *overflow_path, *nowhere;

    /* Changed under LOCK_THREADS. */
    SHARED bool started;    /* fg_stop() has work to do */
    struct thread *threads; /* ordered by lane */
} probe;

/* Zeroed, or NULL. */
static void *memory_new(size_t size)
{
    if (!probe.options.allocate)
        return calloc(1, size);
    void *memory = probe.options.allocate(size, probe.options.user);
    return memory ? memset(memory, 0, size) : NULL;
}

static void memory_free(void *memory)
{
    if (!probe.options.allocate)
        free(memory);
    else if (memory)
        probe.options.release(memory, probe.options.user);
}

#endif
