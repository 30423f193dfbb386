/* What differs between compilers. */
#ifndef PROBE_SOURCE_COMPILER_H
#define PROBE_SOURCE_COMPILER_H

#include <stdint.h>

#if defined(__GNUC__) || defined(__clang__)

#define THREAD_LOCAL __thread
#define HOT static inline __attribute__((always_inline))
#define COLD static __attribute__((noinline))
#define STACK_POSITION() ((uintptr_t)__builtin_frame_address(0)) /* callees' are lower */

#define SHARED
#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define STORE(variable, value) __atomic_store_n(&(variable), (value), __ATOMIC_RELEASE)
#define ADD(variable, value) __atomic_fetch_add(&(variable), (value), __ATOMIC_RELAXED)
#define SWAP(variable, value) __atomic_exchange_n(&(variable), (value), __ATOMIC_SEQ_CST)
#define COMPILER_FENCE() __atomic_signal_fence(__ATOMIC_SEQ_CST)

#else /* MSVC, where a volatile load acquires and a volatile store releases */

#ifdef _ISO_VOLATILE
#error "compile framegate.c with /volatile:ms"
#endif
#include <intrin.h>

#define THREAD_LOCAL __declspec(thread)
#define HOT static __forceinline
#define COLD static __declspec(noinline)
#define STACK_POSITION() ((uintptr_t)_AddressOfReturnAddress())

#define SHARED volatile
#define LOAD(variable) (variable)
#define STORE(variable, value) ((void)((variable) = (value)))
#define ADD(variable, value)                                                                       \
    ((uint64_t)_InterlockedExchangeAdd64((volatile long long *)&(variable), (long long)(value)))
#define SWAP(variable, value)                                                                      \
    ((uint64_t)_InterlockedExchange64((volatile long long *)&(variable), (long long)(value)))
#define COMPILER_FENCE() _ReadWriteBarrier()

#endif

/* Keeps a function on the stack while its last call runs. The runner tells the probe's samples from
 * the program's by a caller whose name starts with fg_. */
#define NO_TAIL_CALL() COMPILER_FENCE()

/* Whatever goes through LOAD and STORE is SHARED, and for ADD and SWAP it is a uint64_t too. */

#endif
