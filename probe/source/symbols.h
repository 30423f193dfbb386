/* Names, paths and whatever else all threads must agree on. */
#ifndef PROBE_SOURCE_SYMBOLS_H
#define PROBE_SOURCE_SYMBOLS_H

#include "hash.h"
#include "output.h"

enum {
    SYMBOL_BUCKETS = 1 << 14
};

/* Read without a lock; added to under LOCK_SYMBOLS. */
static struct {
    const struct symbol *SHARED buckets[SYMBOL_BUCKETS];
    SHARED uint32_t counts[SYMBOL_KIND_COUNT];
} symbols;

/* How much of the text is kept: all, or as many whole characters as fit. */
static size_t kept_size(const char *text, size_t max_bytes)
{
    size_t size = strlen(text);
    if (size <= max_bytes)
        return size;
    size = max_bytes;
    while (size > max_bytes - 3 && (text[size] & 0xc0) == 0x80)
        size--;
    return size;
}

static const struct symbol *symbol_find(const struct symbol *key, size_t text_size)
{
    const struct symbol *symbol = LOAD(symbols.buckets[key->hash % SYMBOL_BUCKETS]);
    for (; symbol; symbol = symbol->next) {
        if (symbol->hash == key->hash && symbol->kind == key->kind &&
            symbol->parent == key->parent && symbol->label == key->label &&
            symbol->number == key->number && strncmp(symbol->text, key->text, text_size) == 0 &&
            symbol->text[text_size] == '\0')
            break;
    }
    return symbol;
}

/* Tells the reader of a new symbol, if it is of a kind that the stream holds. */
static void symbol_announce(const struct symbol *symbol)
{
    const struct symbol *label = symbol->label;
    uint8_t *out = queue_reserve(LARGE_RECORD_BYTES);
    if (symbol->kind == SYMBOL_PATH) {
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every path has a label */
        const uint64_t flags = (uint64_t)label->number;
        const uint64_t numbers[] = { symbol->id, symbol->parent ? symbol->parent->id : 0, flags };
        const struct symbol *place = label->parent;
        char source[MAX_FACT_BYTES + 16];
        size_t size = strlen(place->text);
        snprintf(source, sizeof source, "%s:%d",
                 place->text + (size > MAX_FACT_BYTES ? size - MAX_FACT_BYTES : 0), place->number);
        const char *const texts[] = { label->text, size ? source : NULL,
                                      label->label ? label->label->text : NULL, NULL };
        out = put_texts_record(out, RAW_PATH, numbers, 3, texts);
    } else if (symbol->kind == SYMBOL_PROBLEM) {
        const struct symbol *place = label->parent;
        const uint64_t numbers[] = { (uint64_t)symbol->number, (uint64_t)place->number };
        out = put_text_record(out, RAW_PROBLEM, numbers, 2, place->text, label->text);
    } else if (symbol->kind == SYMBOL_ROLE || symbol->kind == SYMBOL_COUNTER) {
        const uint64_t id = symbol->id;
        enum raw_type type = symbol->kind == SYMBOL_ROLE ? RAW_ROLE : RAW_COUNTER;
        out = put_text_record(out, type, &id, 1, symbol->text, NULL);
    } else if (symbol->kind == SYMBOL_MODULE) {
        out = put_text_record(out, RAW_MODULE, NULL, 0, symbol->text, NULL);
    }
    queue_commit(out);
}

static const struct symbol *symbol_add(const struct symbol *key, size_t text_size)
{
    uint32_t count = symbols.counts[key->kind];
    if (count == symbol_limits[key->kind])
        return NULL;
    struct symbol *symbol = (struct symbol *)memory_new(sizeof *symbol + text_size + 1);
    if (!symbol)
        return NULL;
    *symbol = *key;
    symbol->text = (const char *)memcpy(symbol + 1, key->text, text_size);
    symbol->id = count + 1;
    if (key->kind == SYMBOL_FIBER)
        symbol->context = (fg_context *)memory_new(sizeof *symbol->context);
    if (key->kind == SYMBOL_COUNTER)
        symbol->gauge = (struct gauge *)memory_new(sizeof *symbol->gauge);
    symbol->next = symbols.buckets[key->hash % SYMBOL_BUCKETS];
    symbol_announce(symbol); /* before any thread can find it and write its id */
    STORE(symbols.buckets[key->hash % SYMBOL_BUCKETS], (const struct symbol *)symbol);
    STORE(symbols.counts[key->kind], count + 1);
    return symbol;
}

/* Finds or adds. NULL when there are too many of the kind, or no memory. */
static const struct symbol *intern(enum symbol_kind kind, const struct symbol *parent,
                                   const struct symbol *label, int number, const char *text)
{
    size_t text_size = kept_size(text, MAX_NAME_BYTES);
    uint64_t hash = hash_step(hash_bytes(text, text_size), (uint64_t)number << 8 | kind);
    hash = hash_step(hash, (parent ? parent->hash : 0) + 3 * (label ? label->hash : 0));
    const struct symbol key = {
        kind, parent, label, number, text, 0, hash, NULL, NULL, NULL, false
    };

    bool full = LOAD(symbols.counts[kind]) == symbol_limits[kind];
    const struct symbol *symbol = symbol_find(&key, text_size);
    if (symbol || full)
        return symbol;
    os_lock(LOCK_SYMBOLS);
    symbol = symbol_find(&key, text_size);
    if (!symbol)
        symbol = symbol_add(&key, text_size);
    os_unlock(LOCK_SYMBOLS);
    return symbol;
}

/* Of all the names that pass one limit, only the first is reported. */
static bool is_first_overflow(enum problem problem)
{
    static SHARED uint64_t overflowed[PROBLEM_COUNT];
    return !LOAD(overflowed[problem]) && !SWAP(overflowed[problem], 1);
}

/* For what has no label. It takes no symbol, so it works whatever has run out. */
COLD void report_overflow(enum problem problem, const char *name)
{
    if (!is_first_overflow(problem))
        return;
    char kept[MAX_FACT_BYTES + 1] = { 0 };
    memcpy(kept, name, kept_size(name, MAX_FACT_BYTES));
    const uint64_t numbers[] = { (uint64_t)problem, 0 };
    queue_commit(
        put_text_record(queue_reserve(LARGE_RECORD_BYTES), RAW_PROBLEM, numbers, 2, "", kept));
}

/* A problem is written once for a label. */
COLD void report(enum problem problem, const struct symbol *label)
{
    if (problem == PROBLEM_TOO_MANY_BLOCKS && !is_first_overflow(problem))
        return;
    if (!intern(SYMBOL_PROBLEM, NULL, label, (int)problem, ""))
        report_overflow(PROBLEM_TOO_MANY_PROBLEMS, label->text);
}

static const char *name_or_placeholder(const char *name)
{
    return name && *name ? name : "(unnamed)";
}

/* `place` is NULL if there was no room for it. */
static const struct symbol *label_in(const struct symbol *place, const struct symbol *function,
                                     int wait, const char *name)
{
    const struct symbol *label = place ? intern(SYMBOL_LABEL, place, function, wait, name) : NULL;
    if (!label) {
        report(PROBLEM_TOO_MANY_BLOCKS, probe.overflow_path->label);
        return probe.overflow_path->label;
    }
    if (name[strlen(label->text)] != '\0')
        report(PROBLEM_LONG_NAME, label);
    return label;
}

COLD const struct symbol *label_intern(struct fg_site *site, const char *name)
{
    const struct symbol *first = (const struct symbol *)LOAD(site->known);
    name = name_or_placeholder(name);
    if (first && strcmp(first->text, name) == 0)
        return first;

    const struct symbol *place =
        first ? first->parent : intern(SYMBOL_PLACE, NULL, NULL, site->line, site->file);
    const struct symbol *label = label_in(place, NULL, (site->flags & FG_WAIT_) != 0, name);
    if (!first && label != probe.overflow_path->label)
        STORE(site->known, (void *)label);
    return label;
}

/* `file` is NULL for a name without a source line. For a block that is named after its function,
 * the function's signature and a line feed come before the file. */
static const struct symbol *label_at(const char *name, const char *file, int line)
{
    const char *feed = file ? strchr(file, '\n') : NULL;
    const struct symbol *function = NULL;
    if (feed) {
        char signature[MAX_NAME_BYTES + 1];
        snprintf(signature, sizeof signature, "%.*s", (int)(feed - file), file);
        function = intern(SYMBOL_PLACE, NULL, NULL, 0, signature);
        file = feed + 1;
    }
    const struct symbol *place =
        file ? intern(SYMBOL_PLACE, NULL, NULL, line, file) : probe.nowhere;
    return label_in(place, function, 0, name_or_placeholder(name));
}

/* NULL if there are too many. */
static const struct symbol *role_of(const char *name)
{
    const struct symbol *role = intern(SYMBOL_ROLE, NULL, NULL, 0, name);
    if (!role)
        report_overflow(PROBLEM_TOO_MANY_ROLES, name);
    else if (name[strlen(role->text)] != '\0')
        report_overflow(PROBLEM_LONG_NAME, name);
    return role;
}

/* A name at a macro's source line. */
HOT const struct symbol *label_of(struct fg_site *site, const char *name)
{
    const struct symbol *label = (const struct symbol *)LOAD(site->known);
    return label && (site->flags & FG_LITERAL_) ? label : label_intern(site, name);
}

#endif
