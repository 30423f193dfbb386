#include "core/policy/policy.h"

#include "core/base/json.h"
#include "core/base/text.h"

const char *const allowance_names[ALLOWANCE_COUNT] = { "hitches", "checksum",    "rules",
                                                       "warmup",  "frame_count", "shutdown",
                                                       "cap",     "incomparable" };

bool acceptance_allow(struct acceptance *accepted, const char *name, struct error *err)
{
    for (enum allowance allowance = 0; allowance < ALLOWANCE_COUNT; allowance++)
        if (text_equal(allowance_names[allowance], name))
            return accepted->allows[allowance] = true;

    struct arena scratch = { 0 };
    struct words names = { (const char **)allowance_names, ALLOWANCE_COUNT };
    fail(err, ERR_INPUT, "\"%.200s\" cannot be allowed; choose from: %s", name ? name : "",
         text_join(&scratch, names, ", "));
    arena_free(&scratch);
    return false;
}

struct words acceptance_allowances(struct arena *arena, const struct acceptance *accepted)
{
    struct words names = { 0 };
    for (enum allowance allowance = 0; allowance < ALLOWANCE_COUNT; allowance++)
        if (accepted->allows[allowance])
            words_add(arena, &names, allowance_names[allowance]);
    return names;
}

bool acceptance_read_allow(const json_t *array, struct acceptance *accepted, struct error *err)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (!acceptance_allow(accepted, json_string_value(json_array_get(array, i)), err))
            return false;
    return true;
}

void acceptance_fields(struct codec codec, struct acceptance *accepted)
{
    struct arena scratch = { 0 };
    struct words names = acceptance_allowances(&scratch, accepted);
    codec_figure(codec, "up_to_pct", &accepted->up_to_pct);
    codec_text(codec, "reason", &accepted->reason);
    if (codec.arena || names.count)
        codec_words(codec, "allow", &names);
    for (enum allowance allowance = 0; codec.arena && allowance < ALLOWANCE_COUNT; allowance++)
        accepted->allows[allowance] = words_have(names, allowance_names[allowance]);
    arena_free(&scratch);
}

json_t *acceptance_to_json(const struct acceptance *accepted)
{
    struct codec writer = codec_writer();
    acceptance_fields(writer, (struct acceptance *)accepted);
    return writer.json;
}
