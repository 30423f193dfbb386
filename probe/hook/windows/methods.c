/* Most tables are constants in a DLL, and are changed where they are. But Direct3D 11 keeps a
 * context's table inside the context, and rewrites it many times a frame. Such an object is pointed
 * to a table of ours, whose other entries jump to whatever the object's own table holds just then.
 */
#include "probe/hook/windows/methods.h"

#include "probe/hook/windows/patch.h"

#include <stdlib.h>

/* More than any interface has, with room for the methods that a DLL adds for itself. */
#define SLOTS 512

static const struct table *table_of(const struct kind *kind, const void *object)
{
    void **used = *(void **const *)object;
    for (size_t i = 0, count = kind->table_count; i < count; i++)
        if (kind->tables[i].used == used)
            return &kind->tables[i];
    return NULL;
}

/* An overlay may have given the object a copy of a table that we had changed. */
const void *methods_next(const struct kind *kind, const void *object)
{
    const struct table *table = table_of(kind, object);
    return table ? table->theirs : kind->tables[0].theirs;
}

static void **make_forwarding_table(void **theirs)
{
    const struct jump *jumps = patch_make_jumps(theirs, SLOTS, NULL);
    void **table = jumps ? calloc(SLOTS, sizeof *table) : NULL;
    for (size_t slot = 0; table && slot < SLOTS; slot++)
        table[slot] = (void *)&jumps[slot];
    return table;
}

/* A new object may lie where an earlier one did, and then takes over its forwarding table. */
static const struct table *add_table(struct kind *kind, void ***object, bool is_constant)
{
    struct table *table = kind->tables;
    while (table < kind->tables + kind->table_count && table->theirs != *object)
        table++;
    if (table == kind->tables + MAX_TABLES)
        return NULL;
    if (table == kind->tables + kind->table_count) {
        *table = is_constant ? (struct table){ *object, calloc(SLOTS, sizeof(void *)) }
                             : (struct table){ make_forwarding_table(*object), *object };
        if (!table->used || !table->theirs)
            return NULL;
        kind->table_count++;
    }
    if (!is_constant)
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
