#include "core/base/text.h"
#include "core/report/markup.h"
#include "tests/unit/config/example.h"

static const char *owners(struct arena *arena, const struct policy *policy, const char *thread,
                          const char *path)
{
    struct policy sent;
    json_t *document = policy_to_json(policy);
    bool ok = policy_from_json(arena, document, &sent, &(struct error){ 0 });
    json_decref(document);
    CHECK(ok);
    return text_join(arena, policy_owners(arena, &sent, thread, path), " ");
}

TEST(the_nearest_owners_of_a_culprit_are_named)
{
    struct config config =
        parsed(arena, SMALLEST "  menu: { command: x }\n"
                               "renames: { from: update/phys, to: update/physics }\n"
                               "owners:\n"
                               "  engine: { blocks: [update, 'render:*'] }\n"
                               "  physics: { blocks: update/phys }\n"
                               "  cloth: { blocks: [update/physics, '*/physics'] }\n"
                               "  levels: { benchmarks: 'c*' }\n");
    const struct policy *city = &config.benchmarks[0].policy, *menu = &config.benchmarks[1].policy;
    CHECK_TEXT(owners(arena, city, "main", "update/physics/solve"), "physics cloth");
    CHECK_TEXT(owners(arena, city, "main", "update/audio"), "engine");
    CHECK_TEXT(owners(arena, menu, "render", "submit"), "engine");
    CHECK_TEXT(owners(arena, city, "main", "submit"), "levels");
    CHECK_TEXT(owners(arena, city, NULL, NULL), "levels");
    CHECK_TEXT(owners(arena, menu, NULL, NULL), "");
}

TEST(mistakes_in_owners_and_paths_name_their_line)
{
    static const char *const cases[][2] = {
        { "owners: [a]", "f.yml:4: \"owners\" takes names" },
        { "owners: { a: }", "f.yml:4: owner \"a\" needs \"blocks\" or \"benchmarks\"" },
        { "owners: { a: { block: b } }", "did you mean \"blocks\"?" },
        { "owners: { a: { benchmarks: citi } }", "f.yml:4: there is no benchmark \"citi\"; did" },
        { "paths: /src", "f.yml:4: \"paths\" takes patterns relative to this file" },
        { "paths: '!docs'", "none that excludes" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *text = arena_printf(arena, SMALLEST "%s\n", cases[i][0]);
        CHECK(!config_parse(arena, "f.yml", text_bytes(text), &(struct config){ 0 }, err));
        CHECK_CONTAINS(err->message, cases[i][1]);
    }
}

TEST(only_a_plain_name_of_an_owner_is_a_mention)
{
    CHECK_TEXT(markup_mention(arena, "@example/physics"), "@example/physics");
    CHECK_TEXT(markup_mention(arena, "@a [b](c)"), "`@a [b](c)`");
    CHECK_TEXT(markup_mention(arena, "www.example.com"), "`www.example.com`");
    CHECK_TEXT(markup_mention(arena, "@"), "`@`");
}
