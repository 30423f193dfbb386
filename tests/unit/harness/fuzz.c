#include "tests/unit/harness/fuzz.h"

#include "core/base/buffer.h"
#include "core/base/random.h"
#include "core/base/text.h"

#include <stdlib.h>
#include <string.h>

static uint64_t setting(const char *name, uint64_t fallback)
{
    const char *text = getenv(name);
    int64_t value;
    return text && text_to_integer(text, &value) ? (uint64_t)value : fallback;
}

static void splice(struct buffer *input, size_t at, size_t removed, struct bytes inserted)
{
    struct buffer result = { 0 };
    buffer_append(&result, input->data, at);
    buffer_append(&result, inserted.data, inserted.size);
    buffer_append(&result, input->data + at + removed, input->size - at - removed);
    buffer_free(input);
    *input = result;
}

static void mutate(struct random *random, struct buffer *input)
{
    static const char *const tokens[] = {
        "\xff\xff\xff\xff\xff\xff\xff\xff\x7f",
        "99999999999999999999",
        "1e308",
        "null",
        "\r\n",
        "\"",
        ",",
        "-",
        "\\",
        "/",
        "[",
        "{",
        "\x80",
    };
    size_t at = random_below(random, input->size);
    size_t length = 1 + random_below(random, MIN(input->size - at, 32));
    const char *token = tokens[random_below(random, COUNT(tokens))];
    struct bytes token_bytes = { (const uint8_t *)token, strlen(token) };

    switch (random_below(random, 8)) {
    case 0:
        buffer_truncate(input, at);
        break;
    case 1:
        splice(input, at, length, (struct bytes){ 0 });
        break;
    case 2:
        splice(input, random_below(random, input->size), 0,
               (struct bytes){ (const uint8_t *)input->data + at, length });
        break;
    case 3:
        splice(input, at, 0, token_bytes);
        break;
    case 4:
        splice(input, at, MIN(token_bytes.size, input->size - at), token_bytes);
        break;
    case 5:
        input->data[at] = (char)random_next(random);
        break;
    default:
        input->data[at] = (char)(input->data[at] ^ 1 << random_below(random, 8));
    }
}

static bool accepts(fuzz_reader *reader, struct bytes input)
{
    struct arena arena = { 0 };
    struct error err = { 0 };

    /* An allocation of the exact size, so that reading one byte too far is seen. */
    uint8_t *exact = memcpy(arena_alloc(&arena, input.size, 1), input.data, input.size);
    bool accepted = reader(&arena, (struct bytes){ exact, input.size }, &err);
    arena_free(&arena);

    bool about_input = err.kind == ERR_INPUT || err.kind == ERR_LIMIT || err.kind == ERR_USAGE;
    if (!accepted && !(about_input && err.message[0]))
        test_fail(__FILE__, __LINE__, "refused as %s: %s", error_code(err.kind), err.message);
    return accepted;
}

size_t fuzz(fuzz_reader *reader, struct bytes sample, size_t rounds)
{
    CHECK(accepts(reader, sample));

    struct random random = { setting("FUZZ_SEED", 1) };
    size_t accepted = 0;
    for (uint64_t left = setting("FUZZ_ROUNDS", rounds); left > 0; left--) {
        struct buffer input = { 0 };
        buffer_append(&input, sample.data, sample.size);
        for (size_t changes = 1 + random_below(&random, 3); changes && input.size; changes--)
            mutate(&random, &input);
        accepted += accepts(reader, buffer_bytes(&input));
        buffer_free(&input);
    }
    return accepted;
}
