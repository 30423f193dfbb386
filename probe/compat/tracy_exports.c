/* Tracy's C entry points as symbols, for bindings in other languages and for programs that keep
 * Tracy's own TracyC.h. It is C, and goes beside framegate.c. */
/* NOLINTBEGIN(bugprone-reserved-identifier): the names are Tracy's */
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#endif

#if defined(_WIN32) && defined(FRAMEGATE_EXPORT)
#define FG_TRACY_ENTRY_ __declspec(dllexport)
#elif defined(_WIN32)
#define FG_TRACY_ENTRY_
#else
#define FG_TRACY_ENTRY_ __attribute__((visibility("default")))
#endif
#include "tracy/TracyC.h"
/* NOLINTEND(bugprone-reserved-identifier) */
