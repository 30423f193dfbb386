/* cl and clang-cl put the variable _CL_ after their arguments, and their linkers _LINK_. */
#include "runner/source/additions.h"

#include "core/base/text.h"
#include "runner/identify/program.h"
#include "runner/os/files.h"
#include "runner/os/system.h"

#define LTO_CACHE "lto-cache"

struct microsoft_flags {
    const char *compiler, *linker;
};

/* PGO is a kind of LTCG. EXACT makes the counters safe for threads. */
static struct microsoft_flags msvc_flags(const struct additions *additions)
{
    static const char *const links[] = {
        [PROFILE_NONE] = "/LTCG",
        [PROFILE_GENERATE] = "/LTCG /GENPROFILE:EXACT",
        [PROFILE_USE] = "/LTCG /USEPROFILE",
    };
    if (!(additions->variant->with & (WITH_LTO | WITH_PGO)))
        return (struct microsoft_flags){ "", "" };
    return (struct microsoft_flags){ "/GL", links[additions->stage] };
}

/* Nothing in the program shows LTO. lld-link fills its cache only if it does that step. */
static struct microsoft_flags clang_flags(const struct additions *additions)
{
    struct arena *arena = additions->arena;
    const char *profile = "";
    if (additions->stage == PROFILE_GENERATE)
        profile = arena_printf(arena, " \"-fprofile-generate=%s\" -fprofile-update=atomic",
                               additions->profile);
    if (additions->stage == PROFILE_USE)
        profile =
            arena_printf(arena, " \"-fprofile-use=%s/" MERGED_PROFILE "\" -Wno-backend-plugin",
                         additions->profile);
    if (*profile)
        profile = arena_printf(arena, "%s -mllvm -static-func-full-module-prefix=false", profile);

    bool lto = additions->variant->with & WITH_LTO;
    return (struct microsoft_flags){
        arena_printf(arena, "-Wno-unused-command-line-argument%s%s",
                     lto ? " -flto=thin -fuse-ld=lld" : "", profile),
        lto ? arena_printf(arena, "\"/lldltocache:%s/" LTO_CACHE "\"", additions->folder) : "",
    };
}

static void append_to(struct additions *additions, const char *variable, const char *flags)
{
    const char *before = environment_get(variable);
    words_add(additions->arena, &additions->environment,
              arena_printf(additions->arena, "%s=%s %s", variable, before ? before : "", flags));
}

bool microsoft_prepare(struct additions *additions, enum compiler_family family, struct error *err)
{
    if (additions->variant->with & WITH_BOLT)
        return fail(err, ERR_INPUT,
                    "BOLT cannot rewrite Windows programs; leave it out of \"with\"");
    struct microsoft_flags flags =
        family == FAMILY_MSVC ? msvc_flags(additions) : clang_flags(additions);
    append_to(additions, "_CL_", flags.compiler);
    append_to(additions, "_LINK_", flags.linker);
    folder_remove(file_join(additions->arena, additions->folder, LTO_CACHE));
    return true;
}

static bool is_cached_module(const char *path, const void *unused)
{
    (void)unused;
    return text_starts_with(file_name(path), "llvmcache-");
}

static bool check_msvc(const struct additions *additions, const char *project, struct error *err)
{
    struct words binaries = additions->variant->binaries;
    for (size_t i = 0; i < binaries.count; i++) {
        const struct binary *binary =
            program_identify(file_join(additions->arena, project, binaries.items[i]), err);
        if (!binary)
            return false;
        if (binary->build.lto != KNOWN_TRUE ||
            (additions->stage == PROFILE_USE && binary->build.pgo != KNOWN_TRUE))
            return fail(err, ERR_MEASUREMENT,
                        "%s shows no sign of MSVC's %s. If another compiler built it, name that "
                        "in CC",
                        binaries.items[i], binary->build.lto == KNOWN_TRUE ? "PGO" : "LTCG");
    }
    return binaries.count > 0 ||
           fail(err, ERR_INPUT, "with MSVC, \"with\" needs \"binary\", to see that it took effect");
}

/* Their programs record no flags, so those that took effect are noted for config_workloads. */
bool microsoft_check(const struct additions *additions, enum compiler_family family,
                     const char *project, struct error *err)
{
    struct arena *arena = additions->arena;
    bool lto = additions->variant->with & WITH_LTO, pgo = additions->stage == PROFILE_USE;
    if (family == FAMILY_MSVC && !check_msvc(additions, project, err))
        return false;
    if (family == FAMILY_CLANG_CL && lto &&
        !folder_find(arena, additions->folder, is_cached_module, NULL))
        return fail(
            err, ERR_MEASUREMENT,
            "no LTO took place: the build must compile with clang-cl and link with lld-link");

    const char *flags = family == FAMILY_MSVC
                            ? arena_printf(arena, "/GL %s", msvc_flags(additions).linker)
                            : arena_printf(arena, "%s%s%s", lto ? "-flto=thin" : "",
                                           lto && pgo ? " " : "", pgo ? "-fprofile-use" : "");
    return file_replace(file_join(arena, project, CONFIG_OWN_FLAGS), text_bytes(flags), err);
}
