/* Puts our functions in place of the methods of COM objects. */
#ifndef PROBE_HOOK_WINDOWS_METHODS_H
#define PROBE_HOOK_WINDOWS_METHODS_H

#include <stdatomic.h>
#include <stddef.h>

#define COBJMACROS
#include <unknwn.h>

/* A row without an interface ends a list. An object that lacks the interface is left as it is. */
struct method {
    const IID *interface_id;
    size_t slot;
    void *ours;
};

/* clang-format off */
#define SLOT_OF(interface, name) (offsetof(interface##Vtbl, name) / sizeof(void *))
#define METHOD(interface, name, ours) { &IID_##interface, SLOT_OF(interface, name), (void *)(ours) }
/* clang-format on */

enum {
    TABLE_BUCKETS = 1024
};

/* A kind of object, such as swap chains. Those of one kind may have several tables of methods: for
 * Direct3D 11 and 12, with the debug layer and without, or one for each object. */
struct kind {
    const struct method *methods;

    /* Zero at first. */
    const struct table *_Atomic by_used[TABLE_BUCKETS], *_Atomic first;
    const struct table *by_theirs[TABLE_BUCKETS];
    size_t table_count;
};

/* It may be repeated, and is then quick. Other objects that share the table are changed too. */
void methods_replace(struct kind *kind, void *object);

/* A table in which the methods that we have replaced are the object's own. */
const void *methods_next(const struct kind *kind, const void *object);

/* One method of that table, for those that our headers lack. */
static inline void *methods_next_in(const struct kind *kind, const void *object, size_t slot)
{
    return ((void *const *)methods_next(kind, object))[slot];
}

#endif
