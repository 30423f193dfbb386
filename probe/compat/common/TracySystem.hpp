/* Stands in for the header with which Tracy names threads. */
#ifndef __TRACYSYSTEM_HPP__
#define __TRACYSYSTEM_HPP__

#include "../tracy/TracyC.h"

namespace tracy
{

/* As with Tracy, this function needs the library even without TRACY_ENABLE. */
inline void SetThreadName(const char *name)
{
    ___tracy_set_thread_name(name);
}

inline void SetThreadNameWithHint(const char *name, int32_t /* group */)
{
    SetThreadName(name);
}

} // namespace tracy

#endif
