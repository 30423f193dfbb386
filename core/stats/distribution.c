#include "core/stats/distribution.h"

#include <math.h>

#define PRECISION 1e-13
#define MAX_STEPS 1000

/* Stirling's series, after moving x up to where it is exact in a double. libc's lgamma writes a
 * global, and the collector judges on many threads. */
static double log_gamma(double x)
{
    double product = 1;
    while (x < 20)
        product *= x++;
    double inverse_square = 1 / (x * x);
    double series = 1.0 / 1260 - inverse_square / 1680;
    series = 1.0 / 360 - inverse_square * series;
    series = 1.0 / 12 - inverse_square * series;
    return (x - 0.5) * log(x) - x + 0.5 * log(2 * M_PI) + series / x - log(product);
}

static double log_beta(double a, double b)
{
    return log_gamma(a) + log_gamma(b) - log_gamma(a + b);
}

/* The nth numerator of the incomplete beta function's continued fraction (DLMF 8.17.22). */
static double beta_numerator(int n, double x, double a, double b)
{
    int m = n / 2;
    if (n % 2)
        return -(a + m) * (a + b + m) * x / ((a + n - 1) * (a + n));
    return m * (b - m) * x / ((a + n - 1) * (a + n));
}

/* The regularised incomplete beta function. The fraction is evaluated front to back, by the ratios
 * of its successive numerators and denominators. It converges quickly below the distribution's
 * mode, and symmetry covers the rest. */
static double incomplete_beta(double x, double a, double b)
{
    if (x <= 0)
        return 0;
    if (x > (a + 1) / (a + b + 2))
        return 1 - incomplete_beta(1 - x, b, a);

    double fraction = 1;
    double numerators = 1;
    double denominators = 0;
    for (int n = 1; n < MAX_STEPS; n++) {
        double term = beta_numerator(n, x, a, b);
        numerators = 1 + term / numerators;
        denominators = 1 / (1 + term * denominators);
        fraction *= numerators * denominators;
        if (fabs(numerators * denominators - 1) < PRECISION)
            break;
    }
    return exp(a * log(x) + b * log1p(-x) - log_beta(a, b)) / (a * fraction);
}

double student_tail(double t, double freedom)
{
    double tail = incomplete_beta(freedom / (freedom + t * t), freedom / 2, 0.5) / 2;
    return t < 0 ? 1 - tail : tail;
}

/* Newton's method from zero. The tail is convex there, so no step overshoots. */
double student_critical(double tail, double freedom)
{
    double peak = exp(-log_beta(freedom / 2, 0.5)) / sqrt(freedom);
    double t = 0;
    for (int n = 0; n < MAX_STEPS; n++) {
        double density = peak * pow(1 + t * t / freedom, -(freedom + 1) / 2);
        double step = (student_tail(t, freedom) - tail) / density;
        t += step;
        if (!(step > 1e-10 * t))
            break;
    }
    return t;
}

double binomial_tail(size_t successes, size_t trials, double chance)
{
    if (successes == 0 || successes > trials)
        return successes == 0;
    return incomplete_beta(chance, (double)successes, (double)(trials - successes + 1));
}

static double log_choose(size_t all, size_t some)
{
    return -log((double)all + 1) - log_beta((double)(all - some) + 1, (double)some + 1);
}

double fisher_tail(size_t successes, size_t trials, size_t other_successes, size_t other_trials)
{
    size_t both = successes + other_successes;
    double tail = 0, log_ways = log_choose(trials + other_trials, both);
    for (size_t own = successes; own <= MIN(trials, both); own++)
        tail += exp(log_choose(trials, own) + log_choose(other_trials, both - own) - log_ways);
    return tail;
}
