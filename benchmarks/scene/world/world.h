/* The simulation, in metres and seconds. Every part starts in its steady state, so that the cost
 * of a frame does not drift. */
#pragma once

#include "benchmarks/scene/draw_list.h"
#include "benchmarks/scene/options.h"

#define STEP_SECONDS (1.0f / 60)

enum {
    CITY_LOTS = 13, /* along each side; the origin is the middle of the central lot */
    MAX_BUILDINGS = 2 * CITY_LOTS * CITY_LOTS,
    CAR_COUNT = 24,
    MAX_BODIES = 1200,
    MAX_PAIRS = 4096,
    MAX_PARTICLES = 6000,
};

struct body {
    struct vec3 position, velocity, colour;
    float radius;
    float bounce_speed; /* the ground always returns it at this speed */
};

struct bounds {
    struct vec3 low, high;
    int body;
};

struct pair {
    struct body *first, *second;
};

struct contact {
    struct pair bodies;
    struct vec3 normal; /* from first to second */
    float depth;
};

struct physics {
    int body_count, pair_count, contact_count;
    struct body bodies[MAX_BODIES];
    struct bounds sweep[MAX_BODIES]; /* sorted by low.x */
    struct pair pairs[MAX_PAIRS];
    struct contact contacts[MAX_PAIRS];
};

struct car {
    struct vec3 position, heading, colour;
    float speed;
};

struct particles {
    struct sprite look; /* shared by all, but for the position */
    float rise_speed, wind_speed;
    int count;
    struct vec3 positions[MAX_PARTICLES];
};

struct world {
    int frame; /* the one last simulated, from 0 */
    struct regressions regress;
    struct weather weather;
    struct camera camera;
    int building_count;
    struct box buildings[MAX_BUILDINGS];
    struct car cars[CAR_COUNT];
    struct physics physics;
    struct particles particles;
};

/* Released with free. */
struct world *world_new(const struct options *options);
void world_update(struct world *world);
/* Replaces the list's contents with what the camera can see. */
void world_cull(const struct world *world, struct draw_list *list);

void physics_start(struct physics *physics, int body_count);
void physics_step(struct physics *physics, float search_margin);
/* The distance along a unit direction to the nearest body, or `reach` if none is closer. */
float physics_raycast(const struct physics *physics, struct vec3 origin, struct vec3 direction,
                      float reach);

void traffic_start(struct world *world);
void traffic_step(struct world *world);

void particles_start(struct particles *particles, enum workload workload);
void particles_step(struct particles *particles, float seconds);
