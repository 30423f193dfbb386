#include "core/binary/flags.h"

#include "core/base/buffer.h"
#include "core/base/text.h"

#include <ctype.h>
#include <string.h>

#define MAX_SANITIZERS 32
#define MAX_SANITIZER_BYTES 64

/* `patterns` are separated by spaces, and one that ends in * matches as a prefix. */
static bool matches(const char *word, const char *patterns)
{
    while (*patterns) {
        size_t size = strcspn(patterns, " ");
        bool is_prefix = patterns[size - 1] == '*';
        if (strncmp(word, patterns, size - is_prefix) == 0 && (is_prefix || word[size] == '\0'))
            return true;
        patterns += size + (patterns[size] == ' ');
    }
    return false;
}

/* Options whose value is the next word. */
static const char with_value[] =
    "-o -I -L -D -U -x -MF -MT -MQ -MJ -include -isystem -iquote -idirafter -isysroot -imsvc "
    "-dumpdir -dumpbase -dumpbase-ext -target -arch -mllvm -Xclang -Xlinker --param /D /U /I";

/* Options that do not change the code. */
static const char idle[] =
    "- -- -c -w -o* -I* -L* -l* -x* -M -MM -MP -MMD -MD -MF* -MT* -MQ* -MJ* -i* -dump* -pipe "
    "-pedantic* -W* -fdiagnostics-* -fcolor-diagnostics -fmessage-length=* -frandom-seed=* "
    "-frecord-* -grecord-* -ffile-prefix-map* -fdebug-prefix-map* -fmacro-prefix-map* "
    "-fprofile-prefix-* -fprofile-dir* -fresolution=* -fltrans-output-list=*";
static const char idle_in_msvc[] =
    "- -- -c -I* -F* -Y* -W* -w* -nologo -showIncludes -external:* -imsvc* -errorReport* "
    "-diagnostics* -sourceDependencies* -TC -TP -MP*";

/* What one unit's command has shown so far. The last of opposite options wins. */
struct unit {
    bool msvc;
    enum known optimised;
    bool lto, pgo, instrumented;
};

void flags_add_sanitizer(struct arena *arena, struct build *build, const char *name)
{
    struct words *list = &build->sanitizers;
    size_t at = 0;
    while (at < list->count && strcmp(list->items[at], name) < 0)
        at++;
    if (list->count == MAX_SANITIZERS || (at < list->count && text_equal(list->items[at], name)))
        return;

    const char **items = arena_array(arena, const char *, list->count + 1);
    for (size_t i = 0; i < list->count; i++)
        items[i + (i >= at)] = list->items[i];
    items[at] = arena_text(arena, name);
    *list = (struct words){ items, list->count + 1 };
}

static void add_sanitizers(struct arena *arena, struct build *build, const char *names)
{
    while (*names) {
        size_t size = strcspn(names, ",");
        char name[MAX_SANITIZER_BYTES] = { 0 };
        if (size && size < sizeof name && text_is_utf8(names, size))
            flags_add_sanitizer(arena, build, memcpy(name, names, size));
        names += size + (names[size] == ',');
    }
}

/* Unlike its compiler, MSVC's linker ignores case. */
static const char *in_linkers_spelling(struct arena *scratch, const char *flag)
{
    char *upper = arena_text(scratch, flag);
    for (char *letter = upper; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return matches(upper, "-LTCG* -USEPROFILE* -GENPROFILE* -FASTGENPROFILE*") ? upper : flag;
}

static void weigh(struct arena *arena, struct flags *flags, struct unit *unit, const char *flag)
{
    if (matches(flag, "-O0 -Od"))
        unit->optimised = KNOWN_FALSE;
    else if (matches(flag, "-O -O1* -O2* -O3 -O4 -Os -Oz -Og -Ox* -Ofast"))
        unit->optimised = KNOWN_TRUE;
    else if (matches(
                 flag,
                 "-flto -flto=* -fltrans -GL -LTCG -LTCG:INCREMENTAL -LTCG:STATUS -LTCG:NOSTATUS"))
        unit->lto = true;
    else if (matches(flag, "-LTCG:PGO* -LTCG:PGU*"))
        unit->lto = unit->pgo = true;
    else if (matches(flag, "-LTCG:PGI*"))
        unit->lto = unit->instrumented = true;
    else if (matches(flag, "-fno-lto -GL- -LTCG:OFF"))
        unit->lto = false;
    else if (matches(flag, "-fprofile-use* -fprofile-instr-use* -fprofile-sample-use* "
                           "-fauto-profile* -USEPROFILE*"))
        unit->pgo = true;
    else if (matches(flag, "-fprofile-generate* -fprofile-instr-generate* -fcs-profile-generate* "
                           "-fprofile-arcs --coverage -GENPROFILE* -FASTGENPROFILE*"))
        unit->instrumented = true;
    else if (text_starts_with(flag, "-fsanitize="))
        add_sanitizers(arena, &flags->found, flag + strlen("-fsanitize="));
}

/* A macro whose value is not a small number is most often a revision, a date or a path. */
static bool defines_text(const char *flag)
{
    const char *value = text_starts_with(flag, "-D") ? strchr(flag, '=') : NULL;
    return value && (strlen(value + 1) > 4 || value[1 + strspn(value + 1, "0123456789")]);
}

static void keep(struct arena *arena, struct flags *flags, const char *flag, char sign)
{
    /* After LTO, gcc records the name of its last pass in place of the user's option. */
    if (text_equal(flag, "-fltrans"))
        flag = "-flto";

    /* The option matters, but not where its file lies. */
    size_t size = strlen(flag);
    if (strpbrk(flag, "/\\") || matches(flag, "-fprofile-use=* -fprofile-instr-use=*"))
        size = strcspn(flag, "=:/\\");
    if (flags->kept_bytes + size >= FLAGS_MAX_BYTES ||
        table_intern(arena, &flags->seen, flag, size) < flags->kept.count)
        return;

    char *copy = text_clean(arena, flag, size);
    copy[0] = sign;
    *arena_push(arena, flags->kept.items, flags->kept.count) = copy;
    flags->kept_bytes += size + 1;
}

static bool is_msvc_driver(struct arena *scratch, const char *word)
{
    const char *name = text_lowercase(scratch, word);
    for (const char *next = name; *next; next++)
        if (*next == '/' || *next == '\\')
            name = next + 1;
    return matches(name, "cl cl.exe clang-cl* --driver-mode=cl");
}

/* The flag with a dash for its sign and its value attached; NULL for a file's name. */
static const char *take_flag(struct arena *scratch, struct words command, size_t *next, bool msvc)
{
    const char *word = command.items[(*next)++];
    bool is_path = word[0] == '/' && word[1] && word[1 + strcspn(word + 1, "/=:")] == '/';
    if (word[0] != '-' && (word[0] != '/' || !msvc || is_path))
        return NULL;

    bool has_value =
        matches(word, with_value) && *next < command.count && !(msvc && text_equal(word, "-MT"));
    if (!has_value)
        return arena_printf(scratch, "-%s", word + 1);
    const char *gap = matches(word + 1, "D U") ? "" : " ";
    return arena_printf(scratch, "-%s%s%s", word + 1, gap, command.items[(*next)++]);
}

static void add_words(struct arena *arena, struct flags *flags, struct words command, bool whole)
{
    struct arena scratch = { 0 };
    struct unit unit = { .msvc = !whole };
    for (size_t i = 0; i < MIN(command.count, 2); i++)
        unit.msvc |= is_msvc_driver(&scratch, command.items[i]);

    for (size_t next = 0; next < command.count;) {
        char sign = command.items[next][0];
        whole &= sign != '@'; /* more flags are in a file */
        const char *flag = take_flag(&scratch, command, &next, unit.msvc);
        if (!flag)
            continue;
        weigh(arena, flags, &unit, unit.msvc ? in_linkers_spelling(&scratch, flag) : flag);
        if (!matches(flag, unit.msvc ? idle_in_msvc : idle) && !defines_text(flag))
            keep(arena, flags, flag, sign);
    }
    arena_free(&scratch);

    flags->unit_count++;
    flags->incomplete |= !whole;
    flags->links_apart |= unit.msvc;
    flags->optimised_count += unit.optimised == KNOWN_TRUE;
    flags->unoptimised_count += unit.optimised == KNOWN_FALSE || (whole && !unit.optimised);

    /* gcc's record of a unit shows only that LTO was asked for. A linker that cannot do it takes
     * the plain code of a fat object in silence, and then there is no record of LTO's own. */
    bool only_asked = command.count > 1 && text_equal(command.items[0], "GNU") &&
                      !text_equal(command.items[1], "GIMPLE");
    if (unit.lto && !only_asked)
        flags->found.lto = KNOWN_TRUE;
    if (unit.pgo)
        flags->found.pgo = KNOWN_TRUE;
    if (unit.instrumented)
        flags->found.instrumented = KNOWN_TRUE;
}

/* A backslash escapes only a quote or a space, since Windows paths are full of them. */
static struct words split(struct arena *arena, const char *line)
{
    struct words words = { 0 };
    char *out = arena_array(arena, char, strlen(line) + 1);
    while (*(line += strspn(line, " \t\r\n"))) {
        *arena_push(arena, words.items, words.count) = out;
        for (char quote = 0; *line && (quote || !strchr(" \t\r\n", *line)); line++) {
            if (*line == '\\' && (line[1] == '"' || line[1] == ' '))
                *out++ = *++line;
            else if (quote ? *line == quote : *line == '"' || *line == '\'')
                quote = quote ? '\0' : *line;
            else
                *out++ = *line;
        }
        out++;
    }
    return words;
}

static void add_text(struct arena *arena, struct flags *flags, const char *line, bool whole)
{
    struct arena scratch = { 0 };
    add_words(arena, flags, split(&scratch, line), whole);
    arena_free(&scratch);
}

void flags_add_command(struct arena *arena, struct flags *flags, struct words command)
{
    add_words(arena, flags, command, true);
}

void flags_add_line(struct arena *arena, struct flags *flags, const char *line)
{
    add_text(arena, flags, line, true);
}

void flags_add_fragment(struct arena *arena, struct flags *flags, const char *line)
{
    add_text(arena, flags, line, false);
}

static void conclude(enum known *known, enum known found, bool absence_counts)
{
    if (found == KNOWN_TRUE)
        *known = KNOWN_TRUE;
    else if (absence_counts && *known == KNOWN_NOT)
        *known = KNOWN_FALSE;
}

void flags_conclude(struct arena *arena, const struct flags *flags, struct build *build)
{
    if (flags->unit_count == 0)
        return;
    struct buffer text = { 0 };
    for (size_t i = 0; i < flags->kept.count; i++)
        buffer_printf(&text, "%s%s", i ? " " : "", flags->kept.items[i]);
    build->flags = buffer_finish(&text, arena);

    bool complete = !flags->incomplete;
    conclude(&build->lto, flags->found.lto, complete);
    conclude(&build->pgo, flags->found.pgo, complete && !flags->links_apart);
    conclude(&build->instrumented, flags->found.instrumented, complete && !flags->links_apart);

    /* When units disagree, nothing says which of them holds the hot code. */
    if (flags->optimised_count && !flags->unoptimised_count)
        build->optimised = KNOWN_TRUE;
    else if (flags->unoptimised_count && !flags->optimised_count)
        build->optimised = KNOWN_FALSE;

    for (size_t i = 0; i < flags->found.sanitizers.count; i++)
        flags_add_sanitizer(arena, build, flags->found.sanitizers.items[i]);
    if (complete && !build->sanitizers.items)
        build->sanitizers.items = arena_new(arena, const char *);
}
