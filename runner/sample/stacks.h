/* Unwinds samples, names their places, and adds equal stacks together. */
#ifndef RUNNER_SAMPLE_STACKS_H
#define RUNNER_SAMPLE_STACKS_H

#include "core/run/profile.h"
#include "probe/sampler/format.h"
#include "runner/import/raw_reader.h"
#include "runner/sample/maps.h"
#include "runner/sample/source_files.h"

/* Set the first three members and prepare `files`, and leave the rest zero. Free `scratch`
 * afterwards. */
struct stacks {
    struct arena *arena; /* the profile's */
    struct profile *profile;
    const struct raw_reader *reader;

    struct arena scratch;
    struct source_files files;
    struct maps maps;
    struct table frame_numbers, place_numbers, stack_numbers;
    size_t *frame_places;
};

/* `position` is the sample's in its file. */
void stacks_add(struct stacks *stacks, const struct sample *sample, size_t position);

#endif
