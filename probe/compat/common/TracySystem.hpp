/* Stands in for the header with which Tracy names threads. */
#ifndef __TRACYSYSTEM_HPP__
#define __TRACYSYSTEM_HPP__

#include "../tracy/TracyC.h"

namespace tracy
{

inline void SetThreadName(const char *name)
{
    (void)name;
    TracyCSetThreadName(name)
}

inline void SetThreadNameWithHint(const char *name, int32_t /* group */)
{
    SetThreadName(name);
}

} // namespace tracy

#endif
