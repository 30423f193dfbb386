/* Unwinds samples, names their places, and adds equal stacks together. */
#ifndef RUNNER_SAMPLE_STACKS_H
#define RUNNER_SAMPLE_STACKS_H

#include "core/run/profile.h"
#include "probe/sampler/format.h"
#include "runner/import/raw_reader.h"
#include "runner/sample/maps.h"

/* Set the first four members, and the rest to zero. Free `scratch` afterwards. */
struct stacks {
    struct arena *arena; /* the profile's */
    struct profile *profile;
    const char *top;
    const struct raw_reader *reader;

    struct arena scratch;
    struct maps maps;
    struct table frame_numbers, place_numbers, stack_numbers;
    size_t *frame_places;
};

/* `position` is the sample's in its file. */
void stacks_add(struct stacks *stacks, const struct sample *sample, size_t position);

#endif
