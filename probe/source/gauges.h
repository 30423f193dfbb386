/* Counters that are set, and not added to. The last value in a frame counts, whichever thread set
 * it, so they are kept for the process and the frame mark hands them over. */
#ifndef PROBE_SOURCE_GAUGES_H
#define PROBE_SOURCE_GAUGES_H

#include "sums.h"

static const struct symbol *SHARED first_gauge; /* changed under LOCK_SYMBOLS */

static void gauge_set(const struct symbol *counter, double value)
{
    struct gauge *gauge = counter->gauge;
    STORE(gauge->bits, bits_of(value));
    STORE(gauge->is_set, 1);
    if (LOAD(gauge->is_listed) || SWAP(gauge->is_listed, 1))
        return;
    os_lock(LOCK_SYMBOLS);
    gauge->next = first_gauge;
    STORE(first_gauge, counter);
    os_unlock(LOCK_SYMBOLS);
}

static void gauges_hand_over(struct thread *thread)
{
    for (const struct symbol *at = LOAD(first_gauge); at; at = at->gauge->next) {
        if (!SWAP(at->gauge->is_set, 0))
            continue;
        const uint64_t reading[] = { at->id, LOAD(at->gauge->bits) };
        batch_add(thread, RAW_READING, reading, 2);
    }
}

#endif
