#include "benchmarks/probe/workloads.h"

#include "framegate.h"

#include <stdint.h>
#include <time.h>

#define SEVEN(BLOCK, inside)                                                                       \
    BLOCK("animation", inside)                                                                     \
    BLOCK("audio", inside)                                                                         \
    BLOCK("culling", inside)                                                                       \
    BLOCK("particles", inside)                                                                     \
    BLOCK("physics", inside)                                                                       \
    BLOCK("scripts", inside)                                                                       \
    BLOCK("shadows", inside)

#define TREE(function, BLOCK)                                                                      \
    __attribute__((noinline)) static void function##_inner(void)                                   \
    {                                                                                              \
        SEVEN(BLOCK, (void)0);                                                                     \
    }                                                                                              \
    __attribute__((noinline)) static void function##_middle(void)                                  \
    {                                                                                              \
        SEVEN(BLOCK, function##_inner());                                                          \
    }                                                                                              \
    void function(void)                                                                            \
    {                                                                                              \
        SEVEN(BLOCK, function##_middle());                                                         \
    }

#define LITERAL(name, inside)                                                                      \
    FG_BEGIN(name);                                                                                \
    inside;                                                                                        \
    FG_END();

static const char *volatile variable_name;
#define VARIABLE(name, inside)                                                                     \
    variable_name = name;                                                                          \
    LITERAL(variable_name, inside)

static volatile uint64_t ticks;
#ifdef __x86_64__
#define READ_TSC() __builtin_ia32_rdtsc()
#else
#define READ_TSC() 0
#endif
#define BARE_TSC(name, inside)                                                                     \
    ticks = READ_TSC();                                                                            \
    inside;                                                                                        \
    ticks = READ_TSC();

static struct timespec moment;
#define BARE_MONOTONIC(name, inside)                                                               \
    clock_gettime(CLOCK_MONOTONIC, &moment);                                                       \
    inside;                                                                                        \
    clock_gettime(CLOCK_MONOTONIC, &moment);

TREE(tree_with_literal_names, LITERAL)
TREE(tree_with_variable_names, VARIABLE)
TREE(tree_with_bare_tsc, BARE_TSC)
TREE(tree_with_bare_monotonic, BARE_MONOTONIC)
