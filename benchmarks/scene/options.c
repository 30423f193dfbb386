#include "benchmarks/scene/options.h"

#include "benchmarks/scene/base/system.h"
#include "benchmarks/scene/device.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_AMOUNT = 100000
};

static const char usage[] =
    "Usage: scene [OPTION]...\n"
    "Simulates and draws a small city without a display, then prints a checksum of every frame.\n"
    "\n"
    "  --workload NAME          city (physics, the default) or storm (particles)\n"
    "  --frames N               frames to draw (120)\n"
    "  --width N                a multiple of 16; the picture is 16:9 (320)\n"
    "  --workers N              threads that rasterise; 0 uses the rendering thread (2)\n"
    "  --spin                   idle workers spin instead of sleeping\n"
    "  --pipeline               render on a thread of its own, one frame behind\n"
    "  --device MICROSECONDS    queue this much work a frame on a simulated GPU\n"
    "  --device-depth N         frames that it may lag behind (1)\n"
    "  --drain                  wait for it when a lockstep turn ends, as the adapters do\n"
    "  --save-frame FILE        write the last frame as a PNG\n"
    "  --regress NAME[=AMOUNT]  do needless work; may be given several times\n"
    "  --help                   print this text\n"
    "\n"
    "Regressions, with their default amounts:\n";

static const struct regression {
    const char *name;
    size_t offset;
    double default_amount;
    const char *meaning;
} regressions[] = {
#define FIELD(name) #name, offsetof(struct regressions, name)
    { FIELD(broadphase), 10, "search AMOUNT metres further for colliding pairs" },
    { FIELD(raster), 300, "rasterise AMOUNT% more triangles" },
    { FIELD(transform), 400, "transform AMOUNT% more boxes" },
    { FIELD(raycasts), 300, "cast AMOUNT% more rays" },
    { FIELD(hitches), 800, "bake AMOUNT% of a texture again in frames 45, 75, 105, ..." },
    { FIELD(stretch), 1000, "compute AMOUNT% more bloom in frames 60 to 74 of every 120" },
    { FIELD(warmup), 200, "bake AMOUNT% more while textures first load" },
#undef FIELD
};

static _Noreturn void help(void)
{
    fputs(usage, stdout);
    for (int i = 0; i < COUNT(regressions); i++) {
        const struct regression *regression = &regressions[i];
        printf("  %-10s %4g  %s\n", regression->name, regression->default_amount,
               regression->meaning);
    }
    exit(0);
}

#ifdef __GNUC__
__attribute__((format(printf, 1, 2)))
#endif
static _Noreturn void
refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("scene: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("; see scene --help\n", stderr);
    va_end(arguments);
    exit(2);
}

struct arguments {
    char **next, **end;
};

static const char *take_value(struct arguments *arguments, const char *option)
{
    if (arguments->next == arguments->end)
        refuse("%s needs a value", option);
    return *arguments->next++;
}

static int take_integer(struct arguments *arguments, const char *option, int low, int high)
{
    const char *text = take_value(arguments, option);
    char *end;
    long value = strtol(text, &end, 10);
    if (end == text || *end || value < low || value > high)
        refuse("%s takes a whole number from %d to %d, not '%s'", option, low, high, text);
    return (int)value;
}

static enum workload parse_workload(const char *name)
{
    if (strcmp(name, "city") == 0)
        return WORKLOAD_CITY;
    if (strcmp(name, "storm") == 0)
        return WORKLOAD_STORM;
    refuse("--workload is city or storm, not '%s'", name);
}

static double parse_amount(const char *name, const char *text)
{
    char *end;
    double amount = strtod(text, &end);
    if (end == text || *end || !(amount >= 0 && amount <= MAX_AMOUNT))
        refuse("--regress %s takes an amount from 0 to %d, not '%s'", name, MAX_AMOUNT, text);
    return amount;
}

static void parse_regression(const char *text, struct regressions *amounts)
{
    size_t name_length = strcspn(text, "=");
    for (int i = 0; i < COUNT(regressions); i++) {
        const struct regression *known = &regressions[i];
        if (strlen(known->name) != name_length || strncmp(text, known->name, name_length) != 0)
            continue;
        double amount = text[name_length] ? parse_amount(known->name, text + name_length + 1)
                                          : known->default_amount;
        memcpy((char *)amounts + known->offset, &amount, sizeof amount);
        return;
    }
    refuse("there is no regression called '%.*s'", (int)name_length, text);
}

struct options options_parse(int argc, char **argv)
{
    struct options options = { .frames = 120, .width = 320, .workers = 2, .device_depth = 1 };
    struct arguments arguments = { argv + 1, argv + argc };
    while (arguments.next < arguments.end) {
        const char *option = *arguments.next++;
        if (strcmp(option, "--workload") == 0)
            options.workload = parse_workload(take_value(&arguments, option));
        else if (strcmp(option, "--frames") == 0)
            options.frames = take_integer(&arguments, option, 1, 1000000);
        else if (strcmp(option, "--width") == 0)
            options.width = take_integer(&arguments, option, 64, 3840);
        else if (strcmp(option, "--device") == 0)
            options.device_us = take_integer(&arguments, option, 0, 1000000);
        else if (strcmp(option, "--device-depth") == 0)
            options.device_depth = take_integer(&arguments, option, 0, DEVICE_MAX_DEPTH);
        else if (strcmp(option, "--drain") == 0)
            options.drain = true;
        else if (strcmp(option, "--workers") == 0)
            options.workers = take_integer(&arguments, option, 0, 64);
        else if (strcmp(option, "--spin") == 0)
            options.spin = true;
        else if (strcmp(option, "--pipeline") == 0)
            options.pipeline = true;
        else if (strcmp(option, "--save-frame") == 0)
            options.save_frame = take_value(&arguments, option);
        else if (strcmp(option, "--regress") == 0)
            parse_regression(take_value(&arguments, option), &options.regress);
        else if (strcmp(option, "--help") == 0)
            help();
        else
            refuse("unknown option '%s'", option);
    }
    if (options.width % 16 != 0)
        refuse("--width takes a multiple of 16, not '%d'", options.width);
    if (options.spin && options.workers == 0)
        refuse("--spin needs at least one worker");
    return options;
}
