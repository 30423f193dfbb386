#include "runner/os/system.h"

#include "core/base/text.h"
#include "runner/os/files.h"
#include "runner/os/linux/cgroups.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t pending_signal;

void system_start(void)
{
}

const char *system_find_library(struct arena *arena, const char *name, struct error *err)
{
    static const char *const places[] = { "", "../lib/framegate/" };
    const char *runner = file_absolute(arena, "/proc/self/exe", err);
    for (size_t i = 0; runner && i < COUNT(places); i++) {
        int folder_size = (int)(file_name(runner) - runner);
        const char *path = arena_printf(arena, "%.*s%s%s", folder_size, runner, places[i], name);
        if (file_kind(path) == FILE_REGULAR)
            return path;
    }
    if (runner)
        fail(err, ERR_SYSTEM, "%s is missing beside %s; `make` builds it", name, runner);
    return NULL;
}

const char *system_probe_folder(struct arena *arena)
{
    static const char *const places[] = { "../share/framegate", "../probe", "../../probe" };
    struct error ignored;
    const char *runner = file_absolute(arena, "/proc/self/exe", &ignored);
    for (size_t i = 0; runner && i < COUNT(places); i++) {
        const char *folder =
            arena_printf(arena, "%.*s%s", (int)(file_name(runner) - runner), runner, places[i]);
        if (file_kind(file_join(arena, folder, "framegate.c")) == FILE_REGULAR)
            return file_absolute(arena, folder, &ignored);
    }
    return NULL;
}

const char *system_own_program(struct arena *arena, struct error *err)
{
    return file_absolute(arena, "/proc/self/exe", err);
}

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double clock_unix_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void clock_sleep(double seconds)
{
    if (seconds <= 0 || interrupt_pending())
        return;
    struct timespec pause = { .tv_sec = (time_t)seconds };
    pause.tv_nsec = (long)((seconds - (double)pause.tv_sec) * 1e9);
    nanosleep(&pause, NULL);
}

const char *clock_timestamp(struct arena *arena)
{
    time_t now = time(NULL);
    struct tm utc;
    char text[32];
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));
    return arena_text(arena, text);
}

bool terminal_is_interactive(FILE *stream)
{
    return isatty(fileno(stream)) && !text_equal(getenv("TERM"), "dumb");
}

const char *environment_get(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

void environment_set(const char *name, const char *value)
{
    if (value)
        setenv(name, value, 1);
    else
        unsetenv(name);
}

static void remember_signal(int number)
{
    pending_signal = number;
}

void interrupt_catch(void)
{
    static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
    const struct sigaction action = { .sa_handler = remember_signal,
                                      .sa_flags = SA_RESETHAND | SA_RESTART };
    for (size_t i = 0; i < COUNT(numbers); i++) {
        /* What nohup or a shell told us to ignore stays ignored. */
        struct sigaction before;
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
}

bool interrupt_pending(void)
{
    return pending_signal != 0;
}

void interrupt_deliver(void)
{
    if (!pending_signal)
        return;
    signal(pending_signal, SIG_DFL);
    raise(pending_signal);
}

/* The value in a file's first line of the form `key: value` or `key="value"`, or NULL. */
static char *read_setting(struct arena *arena, const char *path, const char *key)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;

    char *value = NULL;
    for (char line[512]; !value && fgets(line, sizeof line, file);) {
        if (!text_starts_with(line, key))
            continue;
        const char *rest = line + strlen(key);
        rest += strspn(rest, " \t");
        if (*rest != ':' && *rest != '=')
            continue;
        rest += 1 + strspn(rest + 1, " \t\"'");
        value = text_clean(arena, rest, strcspn(rest, "\"'\n"));
    }
    fclose(file);
    return value && *value ? value : NULL;
}

static const char *cpu_model(struct arena *arena, const char *architecture)
{
    const char *model = read_setting(arena, "/proc/cpuinfo", "model name");
    if (model)
        return model;

    /* Arm processors give numbers in place of a name. */
    const char *maker = read_setting(arena, "/proc/cpuinfo", "CPU implementer");
    const char *part = read_setting(arena, "/proc/cpuinfo", "CPU part");
    return maker && part ? arena_printf(arena, "%s %s:%s", architecture, maker, part)
                         : arena_text(arena, architecture);
}

/* The distribution and its release, without the patch level that routine updates change. */
static const char *os_release(struct arena *arena, const char *kernel)
{
    const char *name = read_setting(arena, "/etc/os-release", "NAME");
    char *version = read_setting(arena, "/etc/os-release", "VERSION_ID");
    if (!name || !version)
        return name ? name : arena_text(arena, kernel);

    char *minor = strchr(version, '.');
    if (minor)
        minor[1 + strcspn(minor + 1, ".")] = '\0';
    return arena_printf(arena, "%s %s", name, version);
}

/* Those we may use, which in a container can be fewer than the machine has. */
static size_t usable_cores(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (size_t)CPU_COUNT(&allowed);
    return (size_t)MAX(sysconf(_SC_NPROCESSORS_ONLN), 0);
}

/* The first card's vendor and device, as "10de:2684". Their names would take a database. */
static const char *gpu_model(struct arena *arena)
{
    enum {
        CARDS = 4
    };
    for (int card = 0; card < CARDS; card++) {
        const char *path = arena_printf(arena, "/sys/class/drm/card%d/device/uevent", card);
        const char *id = read_setting(arena, path, "PCI_ID");
        if (id)
            return text_lowercase(arena, id);
    }
    return NULL;
}

struct system_facts system_describe(struct arena *arena)
{
    struct utsname system = { 0 };
    uname(&system);
    size_t cores = usable_cores();
    double quota = cgroups_cpu_quota("");
    return (struct system_facts){
        .cpu = cpu_model(arena, system.machine),
        .os = os_release(arena, system.sysname),
        .gpu = gpu_model(arena),
        .cores = cores,
        .cpu_quota = quota < (double)cores ? quota : 0,
        .host = text_clean(arena, system.nodename, strlen(system.nodename)),
        .driver = arena_printf(arena, "%s %s", system.sysname, system.release),
    };
}
