#include "core/run/submission.h"

#include "core/base/text.h"

#include <string.h>

#define SLUG_MAX_BYTES 64

const char *const submission_kind_names[SUBMISSION_KIND_COUNT] = {
    [SUBMISSION_HISTORY] = "history",
    [SUBMISSION_PULL_REQUEST] = "pull_request",
    [SUBMISSION_PAIRED] = "paired",
};

bool label_check(const char *what, const char *label, struct error *err)
{
    if (!label)
        return true;
    size_t size = strlen(label);
    if (size == 0)
        return fail(err, ERR_INPUT, "the %s is empty", what);
    if (size > LABEL_MAX_BYTES)
        return fail(err, ERR_LIMIT, "the %s is longer than %d bytes", what, LABEL_MAX_BYTES);
    if (!text_is_utf8(label, size))
        return fail(err, ERR_INPUT, "the %s is not UTF-8", what);
    for (const unsigned char *at = (const unsigned char *)label; *at; at++)
        if (*at < ' ' || *at == 0x7f)
            return fail(err, ERR_INPUT, "the %s holds the control character \\x%02x", what, *at);
    return true;
}

bool project_slug_check(const char *slug, struct error *err)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                  "0123456789-_.";
    size_t size = strspn(slug, allowed);
    if (size == 0 || size > SLUG_MAX_BYTES || slug[size] != '\0' || slug[0] == '.')
        return fail(err, ERR_INPUT,
                    "a project's name is 1 to %d letters, digits, '-', '_' or '.', and does not "
                    "start with '.'",
                    SLUG_MAX_BYTES);
    return true;
}

static const char *machine_name(const struct run *run)
{
    return run->machine.name && run->machine.name[0] ? run->machine.name : DEFAULT_NAME;
}

bool submission_machine(const struct run *runs, size_t count, const char **machine,
                        struct error *err)
{
    *machine = machine_name(&runs[0]);
    for (size_t i = 1; i < count; i++)
        if (!text_equal(machine_name(&runs[i]), *machine))
            return fail(err, ERR_INPUT,
                        "run 1 is from the machine \"%.200s\" but run %zu from \"%.200s\"; upload "
                        "them apart, or name one machine for all with --machine",
                        *machine, i + 1, machine_name(&runs[i]));
    return true;
}
