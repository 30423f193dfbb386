/* Windows's Direct3D 11 keeps a context's table of methods inside the context, and rewrites it as
 * it goes. Wine's does not, so this object stands in for one. */
#include "probe/hook/windows/methods.h"

#include <stdio.h>
#include <stdlib.h>

struct object {
    const struct table_of_object *table;
    struct table_of_object {
        HRESULT (*query)(struct object *it, const IID *interface_id, void **result);
        ULONG (*hold)(struct object *it), (*release)(struct object *it);
        void (*draw)(struct object *it), (*set)(struct object *it, int a, double b, int c, int d);
    } own;
};

static HRESULT query(struct object *it, const IID *interface_id, void **result)
{
    *result = it;
    return interface_id == &IID_IUnknown ? S_OK : E_NOINTERFACE;
}

static ULONG count(struct object *it)
{
    return it != NULL;
}

static void later_draw(struct object *it)
{
    printf("later draw%s, ", it ? "" : "?");
}

static void later_set(struct object *it, int a, double b, int c, int d)
{
    printf("later set %d %g %d %d%s\n", a, b, c, d, it ? "" : "?");
}

static void first_draw(struct object *it)
{
    printf("first draw, ");
    it->own.draw = later_draw;
    it->own.set = later_set;
}

static struct kind objects;

static void our_draw(struct object *it)
{
    printf("ours, ");
    ((const struct table_of_object *)methods_next(&objects, it))->draw(it);
}

static const struct method methods_of_objects[] = {
    { &IID_IUnknown, 3, (void *)our_draw },
    { &IID_IClassFactory, 4, (void *)abort },
    { 0 },
};
static struct kind objects = { .methods = methods_of_objects };

int main(void)
{
    struct object *it = malloc(sizeof *it);
    for (int life = 0; it && life < 2; life++) {
        *it = (struct object){ &it->own, { query, count, count, first_draw, NULL } };
        methods_replace(&objects, it);
        it->table->draw(it);
        it->table->draw(it);
        it->table->set(it, 1, 2.5, 3, 4);
    }
    free(it);
    return objects.table_count != 1;
}
