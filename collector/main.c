#include "collector/api/api.h"
#include "collector/base/bucket.h"
#include "collector/base/disk.h"
#include "collector/base/log.h"
#include "collector/db/migrate.h"
#include "collector/findings/announce.h"
#include "collector/findings/scan.h"
#include "collector/history/order.h"
#include "collector/http/listener.h"
#include "collector/http/server.h"
#include "collector/process/admin_token.h"
#include "collector/process/data_folder.h"
#include "collector/process/postgres.h"
#include "collector/process/worker.h"
#include "collector/store/objects.h"
#include "collector/store/retention.h"
#include "collector/store/sweep.h"

#include <curl/curl.h>
#include <errno.h>
#include <getopt.h>
#include <malloc.h>
#include <signal.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_LISTEN "127.0.0.1:8080"
#define EXIT_TROUBLE 2
#define LARGE_ALLOCATION_BYTES (4 << 20)
#define HEAPS 16
#define MAX_PEM_BYTES (1 << 20)
#define REVIVE_EVERY_SECONDS 1

static const char help[] =
    "Usage: framegate-collector [--listen HOST:PORT] [--data DIR | --database URL]\n"
    "                           [--objects URL]\n"
    "\n"
    "Stores runs, compares them with their baselines and serves the dashboard.\n"
    "\n"
    "  --listen HOST:PORT  Where to serve (default: " DEFAULT_LISTEN "); port 0 takes a free one\n"
    "  --data DIR          Where to keep a private PostgreSQL and the generated admin token\n"
    "                      (default: ~/.local/state/framegate; for root, /var/lib/framegate)\n"
    "  --database URL      Use this PostgreSQL instead (default: DATABASE_URL, unless --data\n"
    "                      is given)\n"
    "  --objects URL       Keep raw runs and archived builds in this S3-compatible bucket, such\n"
    "                      as https://HOST/BUCKET; it reads AWS_ACCESS_KEY_ID,\n"
    "                      AWS_SECRET_ACCESS_KEY and AWS_REGION\n"
    "  --tls-cert FILE     Serve HTTPS with this certificate chain, in PEM\n"
    "  --tls-key FILE      and this key\n"
    "  --version           Print the version\n"
    "  --help              Print this\n"
    "\n"
    "FRAMEGATE_ADMIN_TOKEN sets the admin token; without it one is generated.\n";

struct settings {
    const char *listen, *data, *objects;
    const char *database; /* NULL for a private one */
    const char *admin_token;
    const char *certificate_path, *key_path;
    struct tls tls;
    const char *answer; /* to --help or --version */
};

static const char *environment(const char *name)
{
    const char *value = getenv(name);
    return value && value[0] ? value : NULL;
}

static bool read_options(int argc, char **argv, struct settings *settings, struct error *err)
{
    static const struct option options[] = {
        { "listen", required_argument, NULL, 'l' },
        { "data", required_argument, NULL, 'd' },
        { "database", required_argument, NULL, 'b' },
        { "version", no_argument, NULL, 'v' },
        { "tls-cert", required_argument, NULL, 'c' },
        { "tls-key", required_argument, NULL, 'k' },
        { "objects", required_argument, NULL, 'o' },
        { "help", no_argument, NULL, 'h' },
        { 0 },
    };
    for (int found, index = 0; (found = getopt_long(argc, argv, "h", options, &index)) != -1;) {
        if (found == '?')
            return fail(err, ERR_USAGE, "see --help");
        if (optarg && !optarg[0])
            return fail(err, ERR_USAGE, "--%s is empty", options[index].name);

        if (found == 'l')
            settings->listen = optarg;
        else if (found == 'd')
            settings->data = optarg;
        else if (found == 'b')
            settings->database = optarg;
        else if (found == 'o')
            settings->objects = optarg;
        else if (found == 'c')
            settings->certificate_path = optarg;
        else if (found == 'k')
            settings->key_path = optarg;
        else
            settings->answer = found == 'h' ? help : "framegate-collector " FRAMEGATE_VERSION "\n";
    }
    return optind == argc || fail(err, ERR_USAGE, "only options are taken; see --help");
}

static bool read_pem(struct arena *arena, const char *path, const char **pem, struct error *err)
{
    if (!path)
        return fail(err, ERR_USAGE, "--tls-cert and --tls-key go together");
    FILE *file = fopen(path, "re");
    if (!file)
        return fail(err, ERR_USAGE, "cannot read %s: %s", path, strerror(errno));
    char *text = arena_array(arena, char, MAX_PEM_BYTES + 1);
    bool ok = fread(text, 1, MAX_PEM_BYTES, file) > 0 && strstr(text, "-----BEGIN ");
    fclose(file);
    *pem = text;
    return ok || fail(err, ERR_USAGE, "%s is not in PEM", path);
}

static bool complete_settings(struct arena *arena, struct settings *settings, struct error *err)
{
    if ((settings->certificate_path || settings->key_path) &&
        !(read_pem(arena, settings->certificate_path, &settings->tls.certificate, err) &&
          read_pem(arena, settings->key_path, &settings->tls.key, err)))
        return false;
    if (!settings->database && !settings->data)
        settings->database = environment("DATABASE_URL");
    if (!settings->database && environment("DATABASE_URL"))
        log_line("--data asks for a private database, so DATABASE_URL is not used");
    if (!settings->data)
        settings->data = data_folder_default(arena);

    /* /tmp is often memory, which spools are there to spare. */
    const char *temporary = environment("TMPDIR");
    spool_use_folder(!settings->database ? settings->data : temporary ? temporary : "/var/tmp");
    return admin_token_from_environment(&settings->admin_token, err) &&
           (!settings->objects || bucket_use(arena, settings->objects, err));
}

static bool prepare_database(struct arena *arena, const struct settings *settings,
                             const char *address, struct error *err)
{
    const char *token_path = NULL;
    struct db *db = db_open(address, err);
    bool ok =
        db && db_migrate(db, err) &&
        store_objects_check(&(struct store){ .db = db, .arena = arena }, err) &&
        order_missing(arena, db, err) &&
        admin_token_settle(arena, db, settings->admin_token, settings->data, &token_path, err);
    db_close(db);
    if (ok && token_path)
        printf("The admin token is in %s\n", token_path);
    else if (ok && !settings->admin_token)
        puts("The admin token is the one set before; FRAMEGATE_ADMIN_TOKEN would replace it");
    return ok;
}

static sigset_t stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    return signals;
}

/* `postgres` is NULL if the database is not ours. */
static void wait_for_stop(struct postgres *postgres)
{
    sigset_t signals = stop_signals();
    struct error err;
    while (sigtimedwait(&signals, NULL, &(struct timespec){ .tv_sec = REVIVE_EVERY_SECONDS }) < 0) {
        disk_tend_reserve();
        if (postgres && !postgres_revive(postgres, &err))
            log_line("error: %s", err.message);
    }
}

static bool serve(struct arena *arena, const struct settings *settings,
                  const struct listener *listener, struct postgres *postgres, struct error *err)
{
    const char *address = postgres ? postgres->address : settings->database;
    if (!prepare_database(arena, settings, address, err))
        return false;

    sigset_t signals = stop_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    struct server *server = server_start(listener->socket, settings->tls, api_routes, address, err);
    if (!server)
        return false;

    /* Each has a thread, so that a slow webhook holds up no scan. */
    static const struct {
        const char *activity;
        worker_job *job;
        bool needs_objects;
    } jobs[] = {
        { "finding changes", scan_next, false },
        { "announcing findings", announce_next, false },
        { "expiring old data", store_expire_next, false },
        { "moving data to the object store", store_move_next, true },
        { "sweeping the object store", store_sweep_next, true },
    };
    struct worker *workers[COUNT(jobs)] = { 0 };
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT(jobs); i++) {
        if (jobs[i].needs_objects && !settings->objects)
            continue;
        workers[i] = worker_start(jobs[i].activity, jobs[i].job, address, err);
        ok = workers[i] != NULL;
    }
    if (ok) {
        printf("Listening on %s://%s\n", settings->tls.key ? "https" : "http", listener->address);
        fflush(stdout);
        wait_for_stop(postgres);
        log_line("stopping");
    }
    server_stop(server);
    for (size_t i = 0; i < COUNT(workers); i++)
        worker_stop(workers[i]);
    return ok;
}

static bool run(struct arena *arena, const struct settings *settings, struct error *err)
{
    struct listener listener;
    if (!listener_open(arena, settings->listen, &listener, err))
        return false;
    if (settings->database)
        return serve(arena, settings, &listener, NULL, err);

    /* From here on there is a server to shut down, so signals wait their turn. */
    sigset_t signals = stop_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    if (!data_folder_make(settings->data, err) || !data_folder_lock(settings->data, err))
        return false;
    disk_reserve_in(settings->data);
    struct postgres postgres = { 0 };
    bool ok = postgres_start(arena, settings->data, &postgres, err) &&
              serve(arena, settings, &listener, &postgres, err);
    postgres_stop(&postgres);
    return ok;
}

int main(int argc, char **argv)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    json_object_seed(0);
#ifdef M_MMAP_THRESHOLD
    /* Left to adapt, glibc would keep the memory of each thread's largest upload for ever. A few
     * heaps keep a little, or each block of a run would fault its scratch memory in anew. */
    mallopt(M_MMAP_THRESHOLD, LARGE_ALLOCATION_BYTES);
    mallopt(M_TRIM_THRESHOLD, 2 * LARGE_ALLOCATION_BYTES);
    mallopt(M_ARENA_MAX, HEAPS);
#endif

    struct arena arena = { 0 };
    struct settings settings = { .listen = DEFAULT_LISTEN };
    struct error err;
    bool ok = read_options(argc, argv, &settings, &err) &&
              (sodium_init() >= 0 || fail(&err, ERR_SYSTEM, "libsodium did not start")) &&
              (curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK ||
               fail(&err, ERR_SYSTEM, "libcurl did not start"));
    if (ok && settings.answer)
        fputs(settings.answer, stdout);
    else if (ok)
        ok = complete_settings(&arena, &settings, &err) && run(&arena, &settings, &err);

    if (!ok)
        fprintf(stderr, "framegate-collector: %s\n", err.message);
    arena_free(&arena);
    return ok ? EXIT_SUCCESS : EXIT_TROUBLE;
}
