/* All variants must exist at once, so none may write another's files. */
#include "runner/builds/plan.h"

#include "core/base/text.h"
#include "runner/console/console.h"
#include "runner/os/files.h"
#include "runner/os/system.h"
#include "runner/source/checkout.h"

#define ADVICE "give each variant a folder of its own, such as build/$" CONFIG_VARIANT_VARIABLE

/* NULL if they name none in common. */
static const char *shared_binary(const struct config_variant *a, const struct config_variant *b)
{
    for (size_t i = 0; i < a->binaries.count; i++)
        for (size_t j = 0; j < b->binaries.count; j++)
            if (text_equal(a->binaries.items[i], b->binaries.items[j]))
                return a->binaries.items[i];
    return NULL;
}

static bool check_apart(const struct builds_plan *plan, struct error *err)
{
    for (size_t i = 0; i < plan->variant_count; i++) {
        for (size_t j = 0; j < i; j++) {
            const struct config_variant *first = plan->variants[j];
            const struct config_variant *second = plan->variants[i];
            const char *binary = shared_binary(first, second);
            if (binary && (first->build || second->build))
                return fail(err, ERR_INPUT, "variants \"%s\" and \"%s\" both build %s; " ADVICE,
                            first->name, second->name, binary);
        }
    }
    return true;
}

static const char *stamp_of(const struct builds_plan *plan, const struct config_variant *variant)
{
    struct buffer stamps = { 0 };
    for (size_t i = 0; i < variant->binaries.count; i++) {
        const char *path = file_join(plan->arena, plan->origin.folder, variant->binaries.items[i]);
        const char *stamp = file_stamp(plan->arena, path);
        buffer_printf(&stamps, "%s\n", stamp ? stamp : "");
    }
    return buffer_finish(&stamps, plan->arena);
}

bool plan_build(struct builds_plan *plan, struct error *err)
{
    if (!check_apart(plan, err))
        return false;

    const char **stamps = arena_array(plan->arena, const char *, plan->variant_count);
    for (size_t i = 0; i < plan->variant_count; i++) {
        const struct config_variant *variant = plan->variants[i];
        console_progress("building %s%s", variant->name,
                         variant->instrument ? ", with training" : "");
        double started = clock_seconds();
        struct built built;
        if (!checkout_build(plan->arena, &plan->origin, variant, &built, err))
            return err->kind == ERR_CONFLICT && checkout_advise(err);
        if (variant->build)
            *arena_push(plan->arena, plan->times, plan->time_count) =
                (struct build_time){ variant->name, clock_seconds() - started };

        stamps[i] = stamp_of(plan, variant);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (!text_equal(stamps[earlier], stamp_of(plan, plan->variants[earlier])))
                return fail(err, ERR_INPUT,
                            "the build of \"%s\" changed or removed the binary of \"%s\"; " ADVICE,
                            variant->name, plan->variants[earlier]->name);
    }
    plan->built = true;
    return true;
}
