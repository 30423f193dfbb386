#include "runner/import/tables/swap_chains.h"

#include "core/base/text.h"
#include "runner/import/choices.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MAX_CHAINS 10000
#define MAX_ID_BYTES 40

/* A game presents all the time, and overlays and launchers now and then. */
#define OBVIOUS_LEAD 4

/* Releases differ in whether they pad addresses with zeros. */
static const char *address_digits(const char *address)
{
    if (strncasecmp(address, "0x", 2) == 0)
        address += 2;
    return address + strspn(address, "0");
}

static bool same_address(const char *a, const char *b)
{
    return strcasecmp(address_digits(a), address_digits(b)) == 0;
}

bool swap_chain_equal(const struct swap_chain *a, const struct swap_chain *b)
{
    return text_equal(a->process, b->process) && same_address(a->address, b->address);
}

const char *swap_chain_selector(struct arena *arena, const struct swap_chain *chain)
{
    return arena_printf(arena, "%s/%s/%s", chain->application, chain->process, chain->address);
}

static const char *keep(struct arena *arena, const char *text)
{
    return text_clean(arena, text, MIN(strlen(text), FILENAME_MAX));
}

static bool is_identifier(const char *text)
{
    return strlen(text) <= MAX_ID_BYTES && text_is_utf8(text, strlen(text));
}

bool swap_chains_count(struct arena *arena, struct swap_chains *chains,
                       const struct swap_chain *chain, struct error *err)
{
    if (!is_identifier(chain->process) || !is_identifier(chain->address))
        return fail(err, ERR_INPUT, "the process id or swap chain address is damaged");

    char key[2 * MAX_ID_BYTES + 2];
    int size = snprintf(key, sizeof key, "%s/%s", chain->process, address_digits(chain->address));
    size_t number = table_intern(arena, &chains->numbers, key, (size_t)size);
    if (number == MAX_CHAINS)
        return fail(err, ERR_LIMIT, "more than the limit of %d swap chains", MAX_CHAINS);
    if (number == chains->count)
        *arena_push(arena, chains->items, chains->count) = (struct swap_chain){
            .application = keep(arena, chain->application),
            .process = keep(arena, chain->process),
            .address = keep(arena, chain->address),
        };
    chains->items[number].frames++;
    return true;
}

static bool is_application(const struct swap_chain *chain, const char *name)
{
    size_t length = strlen(name);
    return strncasecmp(chain->application, name, length) == 0 &&
           (!chain->application[length] || strcasecmp(chain->application + length, ".exe") == 0);
}

/* Each part of the selector must be the chain's application, process or address. */
static bool is_selected(const struct swap_chain *chain, const char *selector)
{
    struct arena scratch = { 0 };
    bool selected = true;
    for (const char *rest = selector; selected && rest && *rest;) {
        const char *part = arena_copy(&scratch, rest, strcspn(rest, "/"));
        selected = !*part || is_application(chain, part) || text_equal(chain->process, part) ||
                   same_address(chain->address, part);
        rest += strlen(part);
        rest += *rest == '/';
    }
    selected |= text_equal(swap_chain_selector(&scratch, chain), selector);
    arena_free(&scratch);
    return selected;
}

static bool is_compositor(const struct swap_chain *chain)
{
    return is_application(chain, "dwm");
}

/* The compositor last, then by frames, then in the file's order. */
static int by_likelihood(const void *a, const void *b)
{
    const struct swap_chain *first = *(const struct swap_chain *const *)a;
    const struct swap_chain *second = *(const struct swap_chain *const *)b;
    if (is_compositor(first) != is_compositor(second))
        return is_compositor(first) ? 1 : -1;
    if (first->frames != second->frames)
        return first->frames > second->frames ? -1 : 1;
    return first < second ? -1 : first > second;
}

static const struct swap_chain **candidates(struct arena *arena, const struct swap_chains *chains,
                                            const char *selector, size_t *count)
{
    const struct swap_chain **found = arena_array(arena, const struct swap_chain *, chains->count);
    *count = 0;
    for (size_t i = 0; i < chains->count; i++)
        if (is_selected(&chains->items[i], selector))
            found[(*count)++] = &chains->items[i];
    qsort((void *)found, *count, sizeof *found, by_likelihood);
    return found;
}

static const char *list_choices(struct arena *arena, const struct swap_chain **chains, size_t count)
{
    struct choice *choices = arena_array(arena, struct choice, count);
    for (size_t i = 0; i < count; i++)
        choices[i] = (struct choice){ swap_chain_selector(arena, chains[i]), chains[i]->frames };
    return choices_list(arena, "stream", choices, count);
}

const struct swap_chain *swap_chains_choose(struct arena *arena, const struct swap_chains *chains,
                                            const char *selector, bool *guessed, struct error *err)
{
    size_t count;
    const struct swap_chain **found = candidates(arena, chains, selector, &count);
    if (count == 0) {
        found = candidates(arena, chains, NULL, &count);
        error_set(err, ERR_INPUT, "no stream matches \"%.200s\"; the capture holds:%s", selector,
                  list_choices(arena, found, count));
        return NULL;
    }

    bool rivalled = count > 1 && is_compositor(found[0]) == is_compositor(found[1]);
    if (rivalled && found[0]->frames < OBVIOUS_LEAD * found[1]->frames) {
        error_set(err, ERR_INPUT, "%zu streams could be the one to measure; choose one:%s", count,
                  list_choices(arena, found, count));
        return NULL;
    }
    *guessed = rivalled;
    return found[0];
}
