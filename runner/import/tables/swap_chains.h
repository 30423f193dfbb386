/* A capture of a whole desktop holds one stream of frames per swap chain. This counts them and
 * chooses one. */
#ifndef RUNNER_IMPORT_TABLES_SWAP_CHAINS_H
#define RUNNER_IMPORT_TABLES_SWAP_CHAINS_H

#include "core/base/error.h"
#include "core/base/table.h"

struct swap_chain {
    const char *application, *process, *address; /* as the capture spells them */
    size_t frames;
};

/* `struct swap_chains chains = { 0 };` is ready to use. */
struct swap_chains {
    struct swap_chain *items;
    size_t count;
    struct table numbers;
};

/* Counts a frame of this chain, whose text is copied if it is new. */
MUST_USE bool swap_chains_count(struct arena *arena, struct swap_chains *chains,
                                const struct swap_chain *chain, struct error *err);

/* The chain that the selector names or, among several or without a selector, the one that plainly
 * is the game. Otherwise NULL, with the choices in the error. `guessed` is set if another chain
 * was in the running. */
MUST_USE const struct swap_chain *swap_chains_choose(struct arena *arena,
                                                     const struct swap_chains *chains,
                                                     const char *selector, bool *guessed,
                                                     struct error *err);

bool swap_chain_equal(const struct swap_chain *a, const struct swap_chain *b);

/* The selector that names exactly this chain. */
const char *swap_chain_selector(struct arena *arena, const struct swap_chain *chain);

#endif
