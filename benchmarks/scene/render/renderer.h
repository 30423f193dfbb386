/* A tiled software renderer. The picture does not depend on which thread draws which tile. */
#pragma once

#include "benchmarks/scene/base/image.h"
#include "benchmarks/scene/draw_list.h"
#include "benchmarks/scene/options.h"

struct renderer;

/* Starts the workers. Images drawn later must have this size. */
struct renderer *renderer_new(const struct options *options, int width, int height);
void renderer_free(struct renderer *renderer);

/* Frames must come in order, from 0. */
void renderer_draw(struct renderer *renderer, const struct draw_list *list, struct image *target);
