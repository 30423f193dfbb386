#include "runner/source/additions.h"

#include "core/base/text.h"
#include "runner/os/files.h"
#include "runner/os/system.h"

static const char *expected_compiler(struct arena *arena, const struct config_variant *variant)
{
    const char *chosen = compiler_chosen(arena, variant);
    return chosen ? chosen : compiler_default();
}

enum compiler_family additions_microsoft_family(struct arena *arena,
                                                const struct config_variant *variant)
{
    enum compiler_family family = compiler_family(arena, expected_compiler(arena, variant));
    return family == FAMILY_CLANG_CL || family == FAMILY_MSVC ? family : FAMILY_NONE;
}

bool additions_prepare(struct additions *additions, struct error *err)
{
    struct arena *arena = additions->arena;
    const struct config_variant *variant = additions->variant;
    enum compiler_family family = additions_microsoft_family(arena, variant);
    additions->command = variant->build;

    /* A compiler cache would not see the flags, and would give back what was built without them. */
    additions->environment = text_split(arena, "CCACHE_DISABLE=1 SCCACHE_RECACHE=1", " ");
    if (!folder_make(additions->folder, err))
        return false;
    if (family != FAMILY_NONE)
        return microsoft_prepare(additions, family, err);
    if (!SYSTEM_IS_WINDOWS)
        return wrappers_prepare(additions, err);
    return fail(
        err, ERR_INPUT,
        "on Windows, \"with\" needs cl or clang-cl; for another compiler, give each variant "
        "its own \"build\"");
}

bool additions_check(const struct additions *additions, const char *project, struct error *err)
{
    enum compiler_family family = additions_microsoft_family(additions->arena, additions->variant);
    if (additions->variant->with == WITH_RECORDED_FLAGS)
        return true;
    if (family != FAMILY_NONE)
        return microsoft_check(additions, family, project, err);
    return wrappers_called(additions->arena, additions->folder) ||
           fail(err, ERR_MEASUREMENT,
                "\"with\" added no flags, since the build called no gcc or clang from PATH, CC, "
                "CXX or its own command. Name the compiler in one of those, and build inside the "
                "project's folder");
}

const char *additions_compiler(struct arena *arena, const struct config_variant *variant,
                               const char *folder)
{
    const char *called = wrappers_called(arena, folder);
    return called ? called : expected_compiler(arena, variant);
}
