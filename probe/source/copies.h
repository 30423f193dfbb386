/* The public functions. Each goes to the copy of the probe that records. */
#ifndef PROBE_SOURCE_COPIES_H
#define PROBE_SOURCE_COPIES_H

#include "blocks.h"
#include "contexts.h"
#include "gpu.h"

/* clang-format off */
#define FUNCTIONS(ROW) \
    ROW(void, , fg_stop, fg_own_stop, (void), ()) \
    ROW(void, , fg_begin_, fg_own_begin, \
        (struct fg_site *site, const char *name, const char *function), (site, name, function)) \
    ROW(void, , fg_end_, fg_own_end, \
        (struct fg_site *site, const char *function), (site, function)) \
    ROW(char, return, fg_begin_scope_, fg_own_begin_scope, \
        (struct fg_site *site, const char *name, void *variable), (site, name, variable)) \
    ROW(void, , fg_end_scope_, fg_own_end_scope, (void *variable), (variable)) \
    ROW(void, , fg_frame_named, fg_own_frame_named, (const char *name), (name)) \
    ROW(void, , fg_counter_, fg_own_counter, \
        (struct fg_site *site, const char *name, double value), (site, name, value)) \
    ROW(void, , fg_log, fg_own_log, (const char *text), (text)) \
    ROW(void, , fg_thread, fg_own_thread, (const char *role), (role)) \
    ROW(void, , fg_checksum, fg_own_checksum, (const void *data, size_t size), (data, size)) \
    ROW(size_t, return, fg_push, fg_own_push, (const fg_name *name), (name)) \
    ROW(void, , fg_unwind, fg_own_unwind, (size_t depth), (depth)) \
    ROW(fg_context *, return, fg_context_new, fg_own_context_new, (void), ()) \
    ROW(void, , fg_resume, fg_own_resume, (fg_context *context), (context)) \
    ROW(void, , fg_suspend, fg_own_suspend, (fg_context *context), (context)) \
    ROW(void, , fg_switch, fg_own_switch, (const char *fiber), (fiber)) \
    ROW(void, , fg_context_free, fg_own_context_free, (fg_context *context), (context)) \
    ROW(fg_moment, return, fg_now, fg_own_now, (void), ()) \
    ROW(void, , fg_gpu_submit, fg_own_gpu_submit, \
        (fg_moment issued, const fg_gpu_block *blocks, size_t count), (issued, blocks, count)) \
    ROW(bool, return, fg_in_lockstep, fg_own_in_lockstep, (void), ())
/* clang-format on */

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types and lists of parameters */
#define MEMBER(type, give, name, own, parameters, arguments) type(*own) parameters;
#define ADDRESS(type, give, name, own, parameters, arguments) own,
#define DEFINITION(type, give, name, own, parameters, arguments)                                   \
    type name parameters                                                                           \
    {                                                                                              \
        give recording_copy()->own arguments;                                                      \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

struct functions {
    bool (*fg_own_start)(const fg_options *options);
    const fg_name *(*fg_own_intern)(const char *text, const char *file, int line);
    FUNCTIONS(MEMBER)
};

static const struct functions this_copy = { fg_own_start, fg_own_intern, FUNCTIONS(ADDRESS) };
static const struct functions *SHARED chosen_copy;

/* A copy offers itself only if it is going to record, because its library can then never be
 * unloaded. */
COLD const struct functions *choose_copy(bool starts)
{
    char path[MAX_PATH_BYTES];
    struct os_guard guard = os_guard_begin();
    bool records = starts || os_variable("FRAMEGATE_STREAM", path, sizeof path);
    const void *first = os_first_offer(records ? &this_copy : NULL);
    os_guard_end(guard);
    const struct functions *chosen = first ? (const struct functions *)first : &this_copy;
    STORE(chosen_copy, chosen);
    return chosen;
}

HOT const struct functions *recording_copy(void)
{
    const struct functions *chosen = LOAD(chosen_copy);
    return chosen ? chosen : choose_copy(false);
}

FUNCTIONS(DEFINITION)

bool fg_start(const fg_options *options)
{
    return choose_copy(options && (options->output || options->write))->fg_own_start(options);
}

const fg_name *fg_intern_at(const fg_name *volatile *known, const char *text, const char *file,
                            int line)
{
    const fg_name *name = LOAD(*known);
    if (!name && (name = recording_copy()->fg_own_intern(text, file, line)) != NULL)
        STORE(*known, name);
    return name;
}

const fg_name *fg_intern(const char *text)
{
    return recording_copy()->fg_own_intern(text, NULL, 0);
}

void fg_begin(const char *name)
{
    fg_push(fg_intern(name));
}

void fg_end(void)
{
    static struct fg_site site = { "", 0, FG_LITERAL_, NULL };
    fg_end_(&site, NULL);
}

void fg_gpu_label_begin_(int api, const void *where, const char *name)
{
    gpu_label(api, where, name_or_placeholder(name));
}

void fg_gpu_label_end_(int api, const void *where)
{
    gpu_label(api, where, NULL);
}

void fg_frame(void)
{
    fg_frame_named(NULL);
}

/* These go the way of counters, since the copy that records may be of an earlier release, with no
 * function for them. */
void fg_section(const char *name)
{
    static struct fg_site site = { "", 0, FG_SECTION_, NULL };
    fg_counter_(&site, name, 0);
}

void fg_loading(const char *name)
{
    static struct fg_site site = { "", 0, FG_LOADING_, NULL };
    fg_counter_(&site, name, 0);
}

void fg_counter(const char *name, double value)
{
    static struct fg_site site = { "", 0, 0, NULL };
    fg_counter_(&site, name, value);
}

void fg_gauge(const char *name, double value)
{
    static struct fg_site site = { "", 0, FG_REPLACES_, NULL };
    fg_counter_(&site, name, value);
}

#endif
