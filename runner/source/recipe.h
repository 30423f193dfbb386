/* The steps that make a variant: its build, after any training. */
#ifndef RUNNER_SOURCE_RECIPE_H
#define RUNNER_SOURCE_RECIPE_H

#include "runner/config/config.h"
#include "runner/os/files.h"

struct build_place {
    const char *top;      /* of the sources */
    const char *folder;   /* in it, where framegate.yml is */
    const char *checkout; /* the user's folder that `folder` stands in for */
};

/* Takes them in a folder as it is. A variant that has `with` needs a tree of framegate's own, since
 * files are added and removed there. ERR_MEASUREMENT means that it does not build; the message then
 * ends with the last output. */
MUST_USE bool build_in_folder(const struct config_variant *variant, struct build_place place,
                              struct period *period, struct error *err);

#endif
