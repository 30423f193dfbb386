#include "core/builds/parts.h"

#include "core/base/text.h"

#include <assert.h>
#include <math.h>

void builds_set_terms(struct comparison_input *input, size_t pair_count)
{
    input->two_sided = true;
    input->policy.job_benchmarks = pair_count;
    input->policy.rule_count = 0;
    input->policy.accepted = (struct acceptance){ 0 };
}

static void add_variant(struct arena *arena, struct builds_table *table,
                        const struct builds *builds, const char *name, const struct build *build,
                        const struct build *reference)
{
    for (size_t i = 0; i < table->variant_count; i++)
        if (text_equal(table->variants[i].name, name))
            return;

    struct table_variant *variant = arena_push(arena, table->variants, table->variant_count);
    *variant = (struct table_variant){
        .name = name, .build_s = NAN, .code_change_pct = NAN, .build = *build
    };
    if (build->code_bytes && reference->code_bytes)
        variant->code_change_pct =
            100 * ((double)build->code_bytes / (double)reference->code_bytes - 1);
    for (size_t i = 0; i < builds->time_count; i++)
        if (text_equal(builds->times[i].variant, name))
            variant->build_s = builds->times[i].seconds;
}

struct builds_table builds_table_make(struct arena *arena, const struct builds *builds)
{
    assert(builds->pair_count > 0);
    struct builds_table table = {
        .reference = builds->reference,
        .commit = builds->commit,
        .checks_profile = builds->checks_profile,
        .engine = COMPARISON_ENGINE,
        .machine = builds->pairs->comparison->base.machine,
    };
    struct words benchmarks = { 0 };
    for (size_t i = 0; i < builds->pair_count; i++) {
        const struct comparison *comparison = builds->pairs[i].comparison;
        const struct build *reference = &comparison->base.build;
        add_variant(arena, &table, builds, builds->reference, reference, reference);
        add_variant(arena, &table, builds, comparison->variant, &comparison->head.build, reference);
        if (words_have(benchmarks, comparison->benchmark))
            continue;
        words_add(arena, &benchmarks, comparison->benchmark);
        *arena_push(arena, table.benchmarks, table.benchmark_count) =
            benchmark_of(arena, builds, &builds->pairs[i]);
    }
    table_rank(arena, &table);
    table_add_caveats(arena, &table, builds);
    return table;
}
