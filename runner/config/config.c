#include "runner/config/config.h"

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "runner/config/keys.h"
#include "runner/os/files.h"

#include <string.h>

bool config_load(struct arena *arena, const char *folder, struct config *config, struct error *err)
{
    const char *path = file_join(arena, folder, CONFIG_FILE);
    if (file_kind(path) == FILE_SPECIAL)
        return fail(err, ERR_INPUT, "%s is not an ordinary file", path);
    struct bytes text;
    return file_read(arena, path, CONFIG_MAX_BYTES, &text, err) &&
           config_parse(arena, path, text, config, err);
}

static bool holds(struct arena *arena, const char *folder, const char *name)
{
    return file_kind(file_join(arena, folder, name)) != FILE_MISSING;
}

const char *config_find(struct arena *arena, struct error *err)
{
    const char *folder = file_absolute(arena, ".", err);
    while (folder && !holds(arena, folder, CONFIG_FILE)) {
        if (holds(arena, folder, "framegate.yaml")) {
            error_set(err, ERR_NOT_FOUND, "rename framegate.yaml in %s to " CONFIG_FILE, folder);
            return NULL;
        }
        const char *parent = file_absolute(arena, file_join(arena, folder, ".."), err);
        if (holds(arena, folder, ".git") || text_equal(parent, folder)) {
            error_set(err, ERR_NOT_FOUND,
                      "there is no " CONFIG_FILE " here or above; `framegate init` writes one");
            return NULL;
        }
        folder = parent;
    }
    return folder;
}

const char *config_plain_path(struct arena *arena, const char *path)
{
    struct words parts = text_split(arena, path, "/\\"), kept = { 0 };
    for (size_t i = 0; i < parts.count; i++)
        if (!text_equal(parts.items[i], "."))
            words_add(arena, &kept, parts.items[i]);
    return text_join(arena, kept, "/");
}

const char *config_with_variant_name(struct arena *arena, const char *path, const char *name)
{
    static const char *const spellings[] = { "${" CONFIG_VARIANT_VARIABLE "}",
                                             "$" CONFIG_VARIANT_VARIABLE,
                                             "%" CONFIG_VARIANT_VARIABLE "%" };
    if (!path)
        return NULL;
    struct buffer named = { 0 };
    while (*path) {
        size_t i = 0;
        while (i < COUNT(spellings) && !text_starts_with(path, spellings[i]))
            i++;
        if (i < COUNT(spellings))
            buffer_puts(&named, name);
        else
            buffer_putc(&named, *path);
        path += i < COUNT(spellings) ? strlen(spellings[i]) : 1;
    }
    return buffer_finish(&named, arena);
}

const struct config_benchmark *config_same_benchmark(const struct config *other,
                                                     const struct config_benchmark *benchmark)
{
    const struct config_benchmark *same = config_find_benchmark(other, benchmark->name, NULL);
    if (!same && benchmark->renamed_from)
        same = config_find_benchmark(other, benchmark->renamed_from, NULL);
    return same;
}

const char *config_version_in(const struct config *other, const struct config_benchmark *benchmark)
{
    const struct config_benchmark *same = config_same_benchmark(other, benchmark);
    return same ? same->version : benchmark->version;
}

static void explain_unknown(const char *what, const char *typed, struct words names,
                            struct error *err)
{
    struct arena scratch = { 0 };
    if (err)
        error_set(err, ERR_NOT_FOUND, "there is no %s \"%.200s\"; %s", what, typed,
                  names_hint(&scratch, typed, names));
    arena_free(&scratch);
}

const struct config_benchmark *config_find_benchmark(const struct config *config, const char *name,
                                                     struct error *err)
{
    const char *names[CONFIG_MAX_ENTRIES];
    for (size_t i = 0; i < config->benchmark_count; i++) {
        names[i] = config->benchmarks[i].name;
        if (text_equal(names[i], name))
            return &config->benchmarks[i];
    }
    explain_unknown("benchmark", name, (struct words){ names, config->benchmark_count }, err);
    return NULL;
}

const struct config_variant *config_find_variant(const struct config *config, const char *name,
                                                 struct error *err)
{
    const char *names[CONFIG_MAX_ENTRIES];
    for (size_t i = 0; i < config->variant_count; i++) {
        names[i] = config->variants[i].name;
        if (text_equal(names[i], name))
            return &config->variants[i];
    }
    explain_unknown("variant", name, (struct words){ names, config->variant_count }, err);
    return NULL;
}
