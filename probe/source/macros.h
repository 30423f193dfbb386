/* What serves the macros of framegate.h. Names that end in an underscore may change. */
#ifndef PROBE_SOURCE_MACROS_H
#define PROBE_SOURCE_MACROS_H

enum {
    FG_LITERAL_ = 1,
    FG_WAIT_ = 2,
    FG_REPLACES_ = 4,
    FG_SECTION_ = 8,
    FG_LOADING_ = 16
};

/* One use of a macro. */
struct fg_site {
    const char *file;
    int line, flags;
    void *volatile known; /* what the probe made of it the first time */
};

#ifdef __cplusplus
extern "C" {
#endif

/* The calling function, or the scope's variable, pairs an end with its begin. */
FG_API_ void fg_begin_(struct fg_site *site, const char *name, const char *function);
FG_API_ void fg_end_(struct fg_site *site, const char *function);
FG_API_ char fg_begin_scope_(struct fg_site *site, const char *name, void *variable);
FG_API_ void fg_end_scope_(void *variable);
FG_API_ void fg_counter_(struct fg_site *site, const char *name, double value);

/* For other profilers' GPU zones, which the hook times as it does labels. `api` is an enum gpu_api
 * of observer.h, and `where` a command buffer or a stream. */
FG_API_ void fg_gpu_label_begin_(int api, const void *where, const char *name);
FG_API_ void fg_gpu_label_end_(int api, const void *where);

#ifdef __cplusplus
}
#endif

/* Only a name that cannot change may be looked up once and remembered. */
#if defined(__GNUC__) || defined(__clang__)
#define FG_FLAGS_(name) (__builtin_constant_p(name) ? FG_LITERAL_ : 0)
#else
#define FG_FLAGS_(name) 0
#endif

/* Under MSVC's /ZI, __LINE__ is a constant only once it is pasted. */
#define FG_LINE_ FG_UNSIGNED_(__LINE__)
#define FG_UNSIGNED_(number) FG_PASTED_(number, U)
#define FG_PASTED_(first, second) first##second

#define FG_AT_SITE_(flags, call)                                                                   \
    do {                                                                                           \
        static struct fg_site fg_site_ = { __FILE__, FG_LINE_, (flags), FG_NULL_ };                \
        call;                                                                                      \
    } while (0)

#define FG_SCOPE_NUMBERED_(name, number) FG_SCOPE_PASTED_(name, number)
#define FG_SCOPE_PASTED_(name, number)                                                             \
    static struct fg_site fg_site_##number = { __FILE__, FG_LINE_, FG_FLAGS_(name), FG_NULL_ };    \
    FG_GUARD_(fg_scope_##number, &fg_site_##number, (name))

#ifdef __cplusplus
struct fg_guard_ {
    fg_guard_(fg_site *site, const char *name)
    {
        fg_begin_scope_(site, name, this);
    }
    ~fg_guard_()
    {
        fg_end_scope_(this);
    }
    fg_guard_(const fg_guard_ &) = delete;
    fg_guard_ &operator=(const fg_guard_ &) = delete;
};
#define FG_GUARD_(variable, site, name) fg_guard_ variable(site, name)
#define FG_DOUBLE_(value) static_cast<double>(value)
#define FG_NULL_ nullptr
#else
#define FG_GUARD_(variable, site, name)                                                            \
    __attribute__((cleanup(fg_end_scope_), unused)) char(variable) =                               \
        fg_begin_scope_(site, name, &(variable))
#define FG_DOUBLE_(value) ((double)(value))
#define FG_NULL_ NULL
#endif

#endif
