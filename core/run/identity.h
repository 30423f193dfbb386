/* Builds, machines and notes as JSON, the same in manifests, results and the API. */
#ifndef CORE_RUN_IDENTITY_H
#define CORE_RUN_IDENTITY_H

#include "core/base/codec.h"
#include "core/base/error.h"
#include "core/run/run.h"

json_t *build_to_json(const struct build *build);
json_t *machine_to_json(const struct machine *machine);
json_t *source_to_json(const struct source *source);
json_t *notes_to_json(const struct note *notes, size_t count);

/* true, false or null. */
void known_field(struct codec codec, const char *name, enum known *known);

/* A NULL object or array leaves everything unknown. */
MUST_USE bool build_from_json(struct arena *arena, const json_t *object, struct build *build,
                              struct error *err);
MUST_USE bool machine_from_json(struct arena *arena, const json_t *object, struct machine *machine,
                                struct error *err);
MUST_USE bool source_from_json(struct arena *arena, const json_t *object, struct source *source,
                               struct error *err);
MUST_USE bool notes_from_json(struct arena *arena, const json_t *array, struct note **notes,
                              size_t *count, struct error *err);

#endif
