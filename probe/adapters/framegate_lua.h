/* Makes a block of every Lua function, through tail calls, errors and coroutines. For Lua 5.4;
 * include it after lua.h.
 *
 *     fg_lua_open(L, NULL);
 *
 *     lua_pcall(L, ...);        // or lua_resume
 *     fg_lua_returned(L);       // an error or a yield may have left blocks open
 *
 * A block is named "enemy.lua:think" after the function's first call, or "enemy.lua:12" after its
 * line if that call gave no name. The time of C functions, and of those that the filter refuses,
 * stays with their caller. Coroutines made before fg_lua_open are not timed, and debug.sethook ends
 * the timing of the coroutine that it is used on.
 */
#ifndef FRAMEGATE_LUA_H
#define FRAMEGATE_LUA_H

#include "framegate.h"

#include <stdio.h>
#include <string.h>

/* Whether to time a function. It is asked once for each, and `name` may be NULL. */
typedef bool fg_lua_filter(const char *source, const char *name);

/* The rest may change, up to fg_lua_open. */

#define FG_LUA_KEY_ "framegate"

enum {
    FG_LUA_DEPTH_ = 100,    /* deeper calls stay with their caller */
    FG_LUA_COROUTINES_ = 1, /* the profiler's user values: tables with weak keys */
    FG_LUA_NAMES_ = 2
};

struct fg_lua_coroutine_ {
    struct fg_lua_profiler_ *profiler;
    lua_State *state;
    fg_context *context; /* NULL for the main one */
    struct fg_lua_coroutine_ *resumer;
    int count;
    struct {
        const void *identity;
        size_t depth; /* for fg_unwind; SIZE_MAX if it is not timed */
    } calls[FG_LUA_DEPTH_];
};

struct fg_lua_profiler_ {
    fg_lua_filter *filter;
    struct fg_lua_coroutine_ main, *running;
};

static inline void fg_lua_suspend_to_(struct fg_lua_profiler_ *profiler,
                                      const struct fg_lua_coroutine_ *coroutine)
{
    while (profiler->running != coroutine) {
        struct fg_lua_coroutine_ *inner = profiler->running;
        fg_suspend(inner->context);
        profiler->running = inner->resumer;
        inner->resumer = NULL;
    }
}

static inline int fg_lua_collect_(lua_State *state)
{
    struct fg_lua_coroutine_ *coroutine = (struct fg_lua_coroutine_ *)lua_touserdata(state, 1);
    if (coroutine->resumer)
        fg_lua_suspend_to_(coroutine->profiler, coroutine->resumer);
    fg_context_free(coroutine->context);
    coroutine->context = NULL;
    return 0;
}

/* The profiler is on top of the stack, here and below. */
static inline struct fg_lua_coroutine_ *fg_lua_coroutine_of_(lua_State *state,
                                                             struct fg_lua_profiler_ *profiler)
{
    if (state == profiler->main.state)
        return &profiler->main;
    lua_getiuservalue(state, -1, FG_LUA_COROUTINES_);
    lua_pushthread(state);
    if (lua_rawget(state, -2) == LUA_TNIL) {
        lua_pop(state, 1);
        void *memory = lua_newuserdatauv(state, sizeof(struct fg_lua_coroutine_), 0);
        struct fg_lua_coroutine_ *added = (struct fg_lua_coroutine_ *)memory;
        memset(added, 0, sizeof *added);
        added->profiler = profiler;
        added->state = state;
        lua_createtable(state, 0, 1);
        lua_pushcfunction(state, fg_lua_collect_);
        lua_setfield(state, -2, "__gc");
        lua_setmetatable(state, -2);
        added->context = fg_context_new();
        lua_pushthread(state);
        lua_pushvalue(state, -2);
        lua_rawset(state, -4);
    }
    struct fg_lua_coroutine_ *found = (struct fg_lua_coroutine_ *)lua_touserdata(state, -1);
    lua_pop(state, 2);
    return found;
}

/* Lua tells of no resume or yield, but every event says which coroutine it is in. */
static inline struct fg_lua_coroutine_ *fg_lua_switch_(lua_State *state,
                                                       struct fg_lua_profiler_ *profiler)
{
    if (state == profiler->running->state)
        return profiler->running;
    struct fg_lua_coroutine_ *coroutine = fg_lua_coroutine_of_(state, profiler);
    if (coroutine->resumer || coroutine == &profiler->main) {
        fg_lua_suspend_to_(profiler, coroutine);
    } else {
        coroutine->resumer = profiler->running;
        profiler->running = coroutine;
        fg_resume(coroutine->context);
    }
    return coroutine;
}

/* Ends every call inside the one at that level of Lua's stack. A return, a tail call and the calls
 * that an error skipped all end this way. Only i_ci tells one call from another in constant time.
 * False if that level is too deep to be known here. */
static inline bool fg_lua_settle_(lua_State *state, struct fg_lua_coroutine_ *coroutine, int level)
{
    lua_Debug survivor;
    const void *identity = lua_getstack(state, level, &survivor) ? survivor.i_ci : NULL;
    int kept = coroutine->count;
    while (kept > 0 && coroutine->calls[kept - 1].identity != identity)
        kept--;
    if (kept == 0 && coroutine->count == FG_LUA_DEPTH_ &&
        lua_getstack(state, FG_LUA_DEPTH_, &survivor))
        return false;
    while (coroutine->count > kept)
        if (coroutine->calls[--coroutine->count].depth != SIZE_MAX)
            fg_unwind(coroutine->calls[coroutine->count].depth);
    return kept < FG_LUA_DEPTH_;
}

static inline const fg_name *fg_lua_make_name_(lua_State *state, lua_Debug *call,
                                               fg_lua_filter *filter)
{
    lua_getinfo(state, "Sn", call);
    if (call->what[0] == 'C' || (filter && !filter(call->short_src, call->name)))
        return NULL;

    /* Folders differ between checkouts. */
    const char *file = call->short_src;
    for (const char *next = file; *next && call->source[0] == '@'; next++)
        if (*next == '/' || *next == '\\')
            file = next + 1;
    char text[256];
    if (call->name)
        snprintf(text, sizeof text, "%s:%.150s", file, call->name);
    else
        snprintf(text, sizeof text, "%s:%d", file, call->linedefined);
    return fg_intern(text);
}

static inline const fg_name *fg_lua_name_of_(lua_State *state, lua_Debug *call,
                                             fg_lua_filter *filter)
{
    lua_getiuservalue(state, -1, FG_LUA_NAMES_);
    lua_getinfo(state, "f", call);
    bool known = lua_rawget(state, -2) != LUA_TNIL;
    const fg_name *name = (const fg_name *)lua_touserdata(state, -1);
    if (!known) {
        name = fg_lua_make_name_(state, call, filter);
        lua_getinfo(state, "f", call);
        lua_pushlightuserdata(state, (void *)name);
        lua_rawset(state, -4);
    }
    lua_pop(state, 2);
    return name;
}

static inline void fg_lua_hook_(lua_State *state, lua_Debug *event)
{
    lua_getfield(state, LUA_REGISTRYINDEX, FG_LUA_KEY_);
    struct fg_lua_profiler_ *profiler = (struct fg_lua_profiler_ *)lua_touserdata(state, -1);
    struct fg_lua_coroutine_ *coroutine = fg_lua_switch_(state, profiler);
    if (fg_lua_settle_(state, coroutine, 1) && event->event != LUA_HOOKRET) {
        const fg_name *name = fg_lua_name_of_(state, event, profiler->filter);
        coroutine->calls[coroutine->count].identity = event->i_ci;
        coroutine->calls[coroutine->count++].depth = name ? fg_push(name) : SIZE_MAX;
    }
    lua_pop(state, 1);
}

static inline void fg_lua_add_weak_table_(lua_State *state, int which)
{
    lua_newtable(state);
    lua_createtable(state, 0, 1);
    lua_pushliteral(state, "k");
    lua_setfield(state, -2, "__mode");
    lua_setmetatable(state, -2);
    lua_setiuservalue(state, -2, which);
}

/* Give it the main state, once. Unless the probe is recording it sets no hook, and costs nothing.
 * Without a filter, every function is timed. */
static inline void fg_lua_open(lua_State *state, fg_lua_filter *filter)
{
    if (!fg_intern(FG_LUA_KEY_))
        return;
    void *memory = lua_newuserdatauv(state, sizeof(struct fg_lua_profiler_), 2);
    struct fg_lua_profiler_ *profiler = (struct fg_lua_profiler_ *)memory;
    memset(profiler, 0, sizeof *profiler);
    profiler->filter = filter;
    profiler->main.state = state;
    profiler->running = &profiler->main;
    fg_lua_add_weak_table_(state, FG_LUA_COROUTINES_);
    fg_lua_add_weak_table_(state, FG_LUA_NAMES_);
    lua_setfield(state, LUA_REGISTRYINDEX, FG_LUA_KEY_);
    lua_sethook(state, fg_lua_hook_, LUA_MASKCALL | LUA_MASKRET, 0);
}

/* Call it when lua_pcall or lua_resume has returned, with the state that the call was made from. */
static inline void fg_lua_returned(lua_State *state)
{
    if (!lua_checkstack(state, 8))
        return;
    lua_getfield(state, LUA_REGISTRYINDEX, FG_LUA_KEY_);
    struct fg_lua_profiler_ *profiler = (struct fg_lua_profiler_ *)lua_touserdata(state, -1);
    if (profiler)
        fg_lua_settle_(state, fg_lua_switch_(state, profiler), 0);
    lua_pop(state, 1);
}

#endif
