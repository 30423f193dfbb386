/* Writes a struct as JSON, and reads it back, from one description:
 *
 *     static void hitch_fields(struct codec codec, struct hitch *hitch)
 *     {
 *         codec_count(codec, "frame", &hitch->frame);
 *         codec_figure(codec, "head_ms", &hitch->head_ms);
 *     }
 *
 * Writing leaves the struct as it is. Reading cannot fail, since another release may have written
 * the document: a member that is absent or of another type gives NULL, NaN, 0 or false. For input
 * whose mistakes are to be reported, use fields.h.
 */
#ifndef CORE_BASE_CODEC_H
#define CORE_BASE_CODEC_H

#include "core/base/arena.h"

#include <jansson.h>

struct codec {
    json_t *json;        /* an object or array; NULL within a member that is null */
    struct arena *arena; /* gets what is read; NULL when writing */
};

/* The writer's `json` is a new object, which the caller owns. */
struct codec codec_writer(void);
struct codec codec_reader(struct arena *arena, const json_t *object);

void codec_text(struct codec codec, const char *name, const char **text);
void codec_words(struct codec codec, const char *name, struct words *words);
void codec_figure(struct codec codec, const char *name, double *figure);
void codec_count(struct codec codec, const char *name, size_t *count);
void codec_flag(struct codec codec, const char *name, bool *flag);

/* An enum, by an array of its names. A name that is not among them reads as `unknown`. */
#define CODEC_ENUM(codec, name, value, names, unknown)                                             \
    codec_choice(codec, name, (int *)(value), names, COUNT(names), unknown)
void codec_choice(struct codec codec, const char *name, int *choice, const char *const *names,
                  size_t count, int unknown);

/* A member that is an object; or null, unless `present`. */
struct codec codec_object(struct codec codec, const char *name);
struct codec codec_optional(struct codec codec, const char *name, bool *present);

/* A member that is an array of objects. Describe each of them, in order, to its codec_item. */
#define CODEC_LIST(codec, name, items, count)                                                      \
    codec_list(codec, name, &(items), &(count), sizeof *(items))
struct codec codec_list(struct codec codec, const char *name, void *items, size_t *count,
                        size_t size);
struct codec codec_item(struct codec list, size_t index);

/* A member whose type has a writer and a reader of its own, like those of struct build. */
#define CODEC_WITH(codec, name, value, to_json, from_json)                                         \
    ((codec).arena ? (void)!from_json((codec).arena, json_object_get((codec).json, name), value,   \
                                      &(struct error){ 0 })                                        \
                   : (void)json_object_set_new((codec).json, name, to_json(value)))

#endif
