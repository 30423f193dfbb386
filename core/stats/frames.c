#include "core/stats/frames.h"

#include "core/stats/sample.h"

#include <math.h>

#define NEIGHBOURS_EACH_SIDE 5

/* A warm frame is within three deviations of what follows it, or within 5% where that is tighter
 * than any real machine. */
#define WARM_DEVIATIONS 3.0
#define WARM_TOLERANCE 0.05

/* One quick frame is not the end of loading. */
#define WARM_STREAK 3
#define WARM_WINDOW 9

double frames_excess(const double *times, size_t count, size_t frame)
{
    double around[2 * NEIGHBOURS_EACH_SIDE];
    size_t found = 0;
    size_t first = frame - MIN(frame, NEIGHBOURS_EACH_SIDE);
    size_t end = MIN(frame + NEIGHBOURS_EACH_SIDE + 1, count);
    for (size_t i = first; i < end; i++)
        if (i != frame)
            around[found++] = times[i];
    sample_sort(around, found);
    double usual = sorted_quantile(around, found, 0.5);
    return usual > 0 ? times[frame] / usual : 1;
}

/* How slow the slowest frame of a streak, and the median of a window, can be and still be like
 * `times`. A window varies less, so it shows a warmup that is lost in the noise of single frames.
 */
struct ceilings {
    double frame, window;
};

static double ceiling_of(const double *times, size_t count, size_t width, double quantile)
{
    struct arena scratch = { 0 };
    size_t places = count - width + 1;
    double *levels = arena_array(&scratch, double, places);
    for (size_t i = 0; i < places; i++)
        levels[i] = sample_quantile(times + i, width, quantile);
    double level = sample_median(levels, places), spread = sample_spread(levels, places);
    arena_free(&scratch);
    return level + fmax(WARM_DEVIATIONS * spread, WARM_TOLERANCE * level);
}

static bool starts_warm(const double *times, struct ceilings ceilings, bool cutting)
{
    for (size_t i = 0; i < WARM_STREAK; i++)
        if (times[i] > ceilings.frame)
            return false;
    /* A window's median turns warm while it still holds the last few cold frames. */
    if (cutting && times[0] > ceilings.window)
        return false;
    return sample_median(times, WARM_WINDOW) <= ceilings.window;
}

/* Warmup is an opening stretch that is slower than what follows it, by more than what follows
 * varies. Only slowness counts, so a scene that grows heavier has no warmup; and a scene that grows
 * lighter steadily has none either, because its slope is part of the variation it is held to.
 * Cutting a stretch can expose a gentler one behind it, so the test repeats until nothing moves. */
size_t frames_warmup(const double *times, size_t count)
{
    size_t following = count / 2;
    if (following < WARM_WINDOW)
        return 0;

    size_t limit = count / 3;
    size_t cut = 0;
    for (int pass = 0; pass < 8; pass++) {
        struct ceilings ceilings = { ceiling_of(times + cut, following, WARM_STREAK, 1),
                                     ceiling_of(times + cut, following, WARM_WINDOW, 0.5) };
        size_t before = cut;
        while (cut < limit && !starts_warm(times + cut, ceilings, cut > before))
            cut++;
        if (cut == before)
            break;
    }
    return cut;
}
