/* Balls of equal mass, bouncing in the city's square. */
#include "benchmarks/scene/base/system.h"
#include "benchmarks/scene/world/world.h"
#include "framegate.h"

#define GRAVITY 9.8f
#define SQUARE_HALF_WIDTH 22.0f
#define RESTITUTION 0.8f

enum {
    SOLVER_ITERATIONS = 4
};

static struct body body_in_flight(int index)
{
    static const struct vec3 colours[] = {
        { 1.6f, 0.12f, 0.3f }, { 0.05f, 0.9f, 1.3f }, { 1.7f, 0.8f, 0.08f }, { 0.5f, 0.2f, 1.6f }
    };
    float radius = between(0.25f, 0.5f, index, 'r');
    float bounce_speed = between(4, 18, index, 'b');
    float rise = bounce_speed * between(-1, 1, index, 'y');
    float height = radius + (bounce_speed * bounce_speed - rise * rise) / (2 * GRAVITY);
    return (struct body){
        .position = vec3(SQUARE_HALF_WIDTH * between(-1, 1, index, 'x'), height,
                         SQUARE_HALF_WIDTH * between(-1, 1, index, 'z')),
        .velocity = vec3(between(-4, 4, index, 'u'), rise, between(-4, 4, index, 'w')),
        .colour = colours[index % COUNT(colours)],
        .radius = radius,
        .bounce_speed = bounce_speed,
    };
}

void physics_start(struct physics *physics, int body_count)
{
    physics->body_count = body_count;
    for (int i = 0; i < body_count; i++) {
        physics->bodies[i] = body_in_flight(i);
        physics->sweep[i].body = i;
    }
}

static float rebound(float position, float speed)
{
    bool leaving = fabsf(position) > SQUARE_HALF_WIDTH && position * speed > 0;
    return leaving ? -speed : speed;
}

static void integrate(struct physics *physics)
{
    FG_BEGIN("integrate");
    for (int i = 0; i < physics->body_count; i++) {
        struct body *body = &physics->bodies[i];
        body->velocity.x = rebound(body->position.x, body->velocity.x);
        body->velocity.z = rebound(body->position.z, body->velocity.z);
        body->velocity.y -= GRAVITY * STEP_SECONDS;
        if (body->position.y < body->radius)
            body->velocity.y = body->bounce_speed;
        body->position = add(body->position, scale(body->velocity, STEP_SECONDS));
    }
    FG_END();
}

/* An insertion sort, because last frame's order is nearly right. */
static void sort_bounds(struct physics *physics)
{
    FG_BEGIN("sort");
    for (int i = 0; i < physics->body_count; i++) {
        struct bounds bounds = physics->sweep[i];
        const struct body *body = &physics->bodies[bounds.body];
        struct vec3 extent = vec3(body->radius, body->radius, body->radius);
        bounds.low = subtract(body->position, extent);
        bounds.high = add(body->position, extent);
        int place = i;
        for (; place > 0 && physics->sweep[place - 1].low.x > bounds.low.x; place--)
            physics->sweep[place] = physics->sweep[place - 1];
        physics->sweep[place] = bounds;
    }
    FG_END();
}

static bool overlap(const struct bounds *a, const struct bounds *b)
{
    float gap_x = larger(a->low.x - b->high.x, b->low.x - a->high.x);
    float gap_y = larger(a->low.y - b->high.y, b->low.y - a->high.y);
    float gap_z = larger(a->low.z - b->high.z, b->low.z - a->high.z);
    return larger(gap_x, larger(gap_y, gap_z)) <= 0;
}

/* Sweep and prune along x. A margin finds no more pairs; it only prunes later. */
static void broadphase(struct physics *physics, float search_margin)
{
    FG_BEGIN("broadphase");
    physics->pair_count = 0;
    const struct bounds *end = physics->sweep + physics->body_count;
    for (const struct bounds *first = physics->sweep; first < end; first++) {
        float limit = first->high.x + search_margin;
        for (const struct bounds *next = first + 1; next < end && next->low.x <= limit; next++) {
            if (!overlap(first, next) || physics->pair_count == MAX_PAIRS)
                continue;
            physics->pairs[physics->pair_count++] =
                (struct pair){ &physics->bodies[first->body], &physics->bodies[next->body] };
        }
    }
    FG_END();
}

static void narrowphase(struct physics *physics)
{
    FG_BEGIN("narrowphase");
    physics->contact_count = 0;
    for (int i = 0; i < physics->pair_count; i++) {
        struct pair pair = physics->pairs[i];
        struct vec3 offset = subtract(pair.second->position, pair.first->position);
        float distance = length(offset);
        float depth = pair.first->radius + pair.second->radius - distance;
        if (depth > 0 && distance > 0)
            physics->contacts[physics->contact_count++] =
                (struct contact){ pair, scale(offset, 1 / distance), depth };
    }
    FG_END();
}

static void resolve(const struct contact *contact)
{
    struct body *first = contact->bodies.first, *second = contact->bodies.second;
    struct vec3 nudge = scale(contact->normal, contact->depth / (2 * SOLVER_ITERATIONS));
    first->position = subtract(first->position, nudge);
    second->position = add(second->position, nudge);

    float closing_speed = dot(subtract(first->velocity, second->velocity), contact->normal);
    struct vec3 impulse = scale(contact->normal, larger(closing_speed, 0) * (1 + RESTITUTION) / 2);
    first->velocity = subtract(first->velocity, impulse);
    second->velocity = add(second->velocity, impulse);
}

static void solve(struct physics *physics)
{
    FG_BEGIN("solve");
    for (int iteration = 0; iteration < SOLVER_ITERATIONS; iteration++)
        for (int i = 0; i < physics->contact_count; i++)
            resolve(&physics->contacts[i]);
    FG_END();
}

void physics_step(struct physics *physics, float search_margin)
{
    FG_BEGIN("physics");
    integrate(physics);
    sort_bounds(physics);
    broadphase(physics, search_margin);
    narrowphase(physics);
    solve(physics);
    FG_COUNTER("contacts", physics->contact_count);
    FG_END();
}

float physics_raycast(const struct physics *physics, struct vec3 origin, struct vec3 direction,
                      float reach)
{
    FG_BEGIN("raycast");
    for (int i = 0; i < physics->body_count; i++) {
        const struct body *body = &physics->bodies[i];
        struct vec3 offset = subtract(body->position, origin);
        float along = dot(offset, direction);
        float half_chord_squared =
            body->radius * body->radius - (dot(offset, offset) - along * along);
        if (half_chord_squared > 0 && along > 0)
            reach = clamp(along - sqrtf(half_chord_squared), 0, reach);
    }
    FG_END();
    return reach;
}
