/* Reads a YAML mapping described as data, so that every mistake is reported alike. A key that is
 * absent leaves its destination as it was. */
#ifndef RUNNER_CONFIG_KEYS_H
#define RUNNER_CONFIG_KEYS_H

#include "runner/config/document.h"

struct key {
    const char *name;

    /* Exactly one destination. */
    const char **text;   /* not empty */
    const char **label;  /* text that the collector would take as a name */
    struct words *words; /* a list of texts, or one alone */
    bool *flag;
    size_t *count;   /* from `min` to `max` */
    double *number;  /* from 0 to 10^15 */
    double *percent; /* from 0 to `max`: 5 or 5% */
    double *seconds; /* above 0: 90, 90s, 10m or 1h */
    int *choice;     /* an index into `max` choices */
    const struct node **node;

    const char *const *choices;
    double min, max;
    bool automatic; /* a count may be "auto", which gives SIZE_MAX */
    bool positive;  /* a percentage cannot be 0 */

    const char *home; /* if set, the key is refused: it belongs there, as "in a variant" */
};

/* A mapping may take its keys from several tables. Of two with one name, the first counts. */
struct keys {
    struct key *items;
    size_t count;
};
void keys_add(struct arena *arena, struct keys *keys, const struct key *table, size_t count);

/* Adds the keys of another mapping, to be refused with a word on their `home`. Empties `others`. */
void keys_add_misplaced(struct arena *arena, struct keys *keys, struct keys *others,
                        const char *home);

/* NULL if there is none of that name. */
const struct key *keys_find(struct keys keys, const char *name);

/* `what` names the mapping in messages: "a benchmark". An empty node is an empty mapping. */
MUST_USE bool keys_read(struct arena *arena, const struct node *map, const char *what,
                        struct keys keys, struct error *err);

/* One value, as keys_read would read it. */
MUST_USE bool key_read(struct arena *arena, const struct key *key, const struct node *value,
                       struct error *err);

/* The node as a list: empty for NULL and for an empty node, and of one for anything else. */
struct node node_as_list(struct arena *arena, const struct node *node);

/* `did you mean "x"?` if a name is near to what was typed, and otherwise all of them. */
const char *names_hint(struct arena *arena, const char *typed, struct words names);

#endif
