/* Most tables are constants in a DLL, and are changed where they are. But Direct3D 11 keeps a
 * context's table inside the context, and rewrites it many times a frame. Such an object is pointed
 * to a table of ours, whose other entries jump to whatever the object's own table holds just then.
 */
#include "probe/hook/windows/methods.h"

#include "probe/hook/windows/patch.h"

#include <stdint.h>
#include <stdlib.h>

/* More than any interface has, with room for the methods that a DLL adds for itself. */
#define SLOTS 512

/* A forwarding table takes 12 KiB, and none is ever freed. */
#define MAX_TABLES 16384

struct table {
    void **used;   /* what objects point to */
    void **theirs; /* what it held before */
    const struct table *next_by_used, *next_by_theirs;
};

static size_t bucket_of(void **methods)
{
    return ((uintptr_t)methods * UINT64_C(0x9e3779b97f4a7c15) >> 32) % TABLE_BUCKETS;
}

static const struct table *table_of(const struct kind *kind, const void *object)
{
    void **used = *(void **const *)object;
    const struct table *table = kind->by_used[bucket_of(used)];
    while (table && table->used != used)
        table = table->next_by_used;
    return table;
}

/* An overlay may have given the object a copy of a table that we had changed. */
const void *methods_next(const struct kind *kind, const void *object)
{
    const struct table *table = table_of(kind, object);
    return (table ? table : kind->first)->theirs;
}

static void **make_forwarding_table(void **theirs)
{
    const struct jump *jumps = patch_make_jumps(theirs, SLOTS, NULL);
    void **table = jumps ? calloc(SLOTS, sizeof *table) : NULL;
    for (size_t slot = 0; table && slot < SLOTS; slot++)
        table[slot] = (void *)&jumps[slot];
    return table;
}

static const struct table *table_new(struct kind *kind, void **methods, bool is_constant)
{
    struct table *table = kind->table_count < MAX_TABLES ? malloc(sizeof *table) : NULL;
    void **added = !table        ? NULL
                   : is_constant ? calloc(SLOTS, sizeof *added)
                                 : make_forwarding_table(methods);
    if (!added) {
        free(table);
        return NULL;
    }
    table->used = is_constant ? methods : added;
    table->theirs = is_constant ? added : methods;
    table->next_by_used = kind->by_used[bucket_of(table->used)];
    table->next_by_theirs = kind->by_theirs[bucket_of(table->theirs)];
    kind->by_used[bucket_of(table->used)] = kind->by_theirs[bucket_of(table->theirs)] = table;
    if (kind->table_count++ == 0)
        kind->first = table;
    return table;
}

/* An object may go back to a table of its own, or lie where an earlier one did. It then takes the
 * forwarding table that there is. */
static const struct table *add_table(struct kind *kind, void ***object, bool is_constant)
{
    const struct table *table = kind->by_theirs[bucket_of(*object)];
    while (table && table->theirs != *object)
        table = table->next_by_theirs;
    table = table ? table : table_new(kind, *object, is_constant);
    if (table && !is_constant)
        *object = table->used;
    return table;
}

/* Someone may have replaced a method after us, and call ours. So none is replaced twice. */
static void replace_method(struct kind *kind, const struct method *method, void ***object)
{
    static SRWLOCK lock = SRWLOCK_INIT;
    bool is_constant = patch_keep_loaded(*object);
    AcquireSRWLockExclusive(&lock);
    const struct table *table = table_of(kind, object);
    table = table ? table : add_table(kind, object, is_constant);
    if (table && !is_constant) {
        table->used[method->slot] = method->ours;
    } else if (table && !table->theirs[method->slot]) {
        table->theirs[method->slot] = table->used[method->slot];
        patch_pointer(&table->used[method->slot], method->ours);
    }
    ReleaseSRWLockExclusive(&lock);
}

void methods_replace(struct kind *kind, void *object)
{
    if (!object || table_of(kind, object))
        return;
    for (const struct method *method = kind->methods; method->interface_id; method++) {
        IUnknown *face = NULL;
        if (FAILED(
                IUnknown_QueryInterface((IUnknown *)object, method->interface_id, (void **)&face)))
            continue;
        replace_method(kind, method, (void ***)face);
        IUnknown_Release(face);
    }
}
