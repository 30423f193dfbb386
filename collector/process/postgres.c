/* PostgreSQL is given its folder as /proc/self/fd/N, a descriptor that it inherits. That path is
 * short enough for a socket however deep the folder lies, and it passes through no parent, so the
 * database's user can work below a folder that only root may enter. Every process of the server
 * also shares that descriptor's lock, which tells when the last of an old server has gone. */
#include "collector/process/postgres.h"

#include "collector/base/log.h"
#include "collector/process/data_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <grp.h>
#include <libpq-fe.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define OLD_SERVER_WAIT_MS 60000
#define READY_POLL_MS 20
#define LOG_TAIL_BYTES 1500
#define OLDEST_VERSION 13
#define EXIT_NOT_STARTED 127

static char *inside(const struct postgres *postgres, const char *name)
{
    return arena_printf(postgres->arena, "%s/%s", postgres->shortcut, name);
}

/* The major version that made the cluster, or 0 if there is no cluster. */
static int cluster_version(const struct postgres *postgres)
{
    char line[16] = "";
    FILE *file = fopen(inside(postgres, "cluster/PG_VERSION"), "re");
    if (!file)
        return 0;
    bool read = fgets(line, sizeof line, file) != NULL;
    fclose(file);
    return read ? (int)strtol(line, NULL, 10) : 0;
}

static bool has_programs(struct arena *arena, const char *folder)
{
    return access(arena_printf(arena, "%s/initdb", folder), X_OK) == 0 &&
           access(arena_printf(arena, "%s/postgres", folder), X_OK) == 0;
}

/* Debian and Red Hat keep each version in a folder of its own, off the PATH. */
static const char *find_packaged(struct arena *arena, int wanted)
{
    glob_t found = { 0 };
    glob("/usr/{lib/postgresql/,pgsql-}[0-9]*/bin", GLOB_BRACE, NULL, &found);

    const char *best = NULL;
    long best_version = OLDEST_VERSION - 1;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *folder = found.gl_pathv[i];
        long version = strtol(strpbrk(folder, "0123456789"), NULL, 10);
        if ((wanted ? version == wanted : version > best_version) && has_programs(arena, folder)) {
            best = arena_text(arena, folder);
            best_version = version;
        }
    }
    globfree(&found);
    return best;
}

static const char *find_on_path(struct arena *arena)
{
    char *rest = arena_text(arena, getenv("PATH"));
    for (char *folder = strsep(&rest, ":"); folder; folder = strsep(&rest, ":"))
        if (folder[0] == '/' && has_programs(arena, folder))
            return folder;
    return NULL;
}

static bool find_programs(struct postgres *postgres, struct error *err)
{
    int version = cluster_version(postgres);
    postgres->programs = find_packaged(postgres->arena, version);
    if (!postgres->programs)
        postgres->programs = find_on_path(postgres->arena);
    if (postgres->programs)
        return true;
    if (version)
        return fail(err, ERR_SYSTEM, "%s was made by PostgreSQL %d; install that version",
                    postgres->folder, version);
    return fail(err, ERR_SYSTEM,
                "PostgreSQL's initdb and postgres were not found; install the postgresql package, "
                "or name a server with --database");
}

/* PostgreSQL refuses root, so root hands the folder to an account of no importance. */
static bool choose_user(struct postgres *postgres, int folder, struct error *err)
{
    struct stat status;
    if (fstat(folder, &status) != 0)
        return fail(err, ERR_SYSTEM, "cannot read %s: %s", postgres->folder, strerror(errno));

    uid_t wanted = geteuid() == 0 ? status.st_uid : geteuid();
    const struct passwd *account = wanted ? getpwuid(wanted) : getpwnam("postgres");
    if (!account && !wanted)
        account = getpwnam("nobody");
    if (!account)
        return fail(err, ERR_SYSTEM,
                    "PostgreSQL needs an account other than root that is listed in /etc/passwd; "
                    "run as such a user, or name a server with --database");

    postgres->user = account->pw_uid;
    postgres->group = account->pw_gid;
    bool owned =
        status.st_uid == postgres->user || fchown(folder, postgres->user, postgres->group) == 0;
    if (!owned || fchmod(folder, 0700) != 0)
        return fail(err, ERR_SYSTEM, "cannot give %s to the user %s: %s", postgres->folder,
                    account->pw_name, strerror(errno));
    return true;
}

static bool open_folder(struct postgres *postgres, struct error *err)
{
    if (!data_folder_make(postgres->folder, err))
        return false;
    int folder = open(postgres->folder, O_RDONLY | O_DIRECTORY);
    if (folder < 0)
        return fail(err, ERR_SYSTEM, "cannot open %s: %s; run as the user who made it",
                    postgres->folder, strerror(errno));
    if (!lock_within(folder, OLD_SERVER_WAIT_MS))
        return fail(err, ERR_CONFLICT, "an earlier PostgreSQL is still running in %s; stop it",
                    postgres->folder);

    postgres->shortcut = arena_printf(postgres->arena, "/proc/self/fd/%d", folder);
    if (access(postgres->shortcut, F_OK) != 0)
        return fail(err, ERR_SYSTEM,
                    "the private database needs /proc; mount it, or name a server with --database");
    return choose_user(postgres, folder, err);
}

/* Runs between fork and exec in a process that had threads, so it makes system calls only. */
static _Noreturn void become(const struct postgres *postgres, char *const *arguments, pid_t parent)
{
    /* A session of its own keeps Ctrl-C from stopping it before requests have drained. */
    bool ready = setsid() >= 0 && chdir(postgres->shortcut) == 0;
    if (geteuid() == 0)
        ready = ready && setgroups(0, NULL) == 0 && setgid(postgres->group) == 0 &&
                setuid(postgres->user) == 0;

    int input = open("/dev/null", O_RDONLY | O_CLOEXEC);
    int log = open("log", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    ready = ready && input >= 0 && log >= 0 && dup2(input, STDIN_FILENO) >= 0 &&
            dup2(log, STDOUT_FILENO) >= 0 && dup2(log, STDERR_FILENO) >= 0;

    /* setuid clears the death signal, so that comes after it. */
    sigset_t none;
    sigemptyset(&none);
    ready = ready && sigprocmask(SIG_SETMASK, &none, NULL) == 0 &&
            prctl(PR_SET_PDEATHSIG, SIGINT) == 0 && getppid() == parent;

    /* Our environment holds tokens. */
    char *const environment[] = { "PATH=/usr/bin:/bin", "LC_ALL=C", "TZ=UTC", NULL };
    if (ready && chdir("/") == 0)
        execve(arguments[0], arguments, environment);
    _exit(EXIT_NOT_STARTED);
}

static bool spawn(struct postgres *postgres, char **arguments, struct error *err)
{
    arguments[0] = arena_printf(postgres->arena, "%s/%s", postgres->programs, arguments[0]);
    pid_t parent = getpid();
    pid_t child = fork();
    if (child < 0)
        return fail(err, ERR_SYSTEM, "cannot start %s: %s", arguments[0], strerror(errno));
    if (child == 0)
        become(postgres, arguments, parent);
    postgres->pid = child;
    return true;
}

static bool fail_with_log(const struct postgres *postgres, const char *what, struct error *err)
{
    char tail[LOG_TAIL_BYTES + 1] = "";
    int log = open(inside(postgres, "log"), O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (log >= 0) {
        off_t size = lseek(log, 0, SEEK_END);
        ssize_t got = pread(log, tail, LOG_TAIL_BYTES, MAX(size - LOG_TAIL_BYTES, 0));
        tail[MAX(got, 0)] = '\0';
        close(log);
    }
    if (!tail[0])
        return fail(err, ERR_SYSTEM, "%s: user %u could not run the programs in %s", what,
                    (unsigned)postgres->user, postgres->programs);
    return fail(err, ERR_SYSTEM, "%s. The end of %s/log:\n%s", what, postgres->folder, tail);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

/* The cluster gets its name only once it is whole, so an interrupted first start leaves no trap. */
static bool create_cluster(struct postgres *postgres, struct error *err)
{
    log_line("creating a database in %s", postgres->folder);
    char *unfinished = inside(postgres, "unfinished");
    nftw(unfinished, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);

    char *arguments[] = {
        "initdb",     "--username=framegate", "--encoding=UTF8",
        "--locale=C", "--auth=trust",         unfinished,
        NULL,
    };
    if (!spawn(postgres, arguments, err))
        return false;
    int status = 0;
    bool succeeded = waitpid(postgres->pid, &status, 0) > 0 && status == 0;
    postgres->pid = 0;
    if (!succeeded)
        return fail_with_log(postgres, "initdb failed", err);
    if (rename(unfinished, inside(postgres, "cluster")) != 0)
        return fail(err, ERR_SYSTEM, "cannot create %s/cluster: %s", postgres->folder,
                    strerror(errno));
    return true;
}

static bool has_ended(struct postgres *postgres)
{
    if (postgres->pid && waitpid(postgres->pid, NULL, WNOHANG) != 0)
        postgres->pid = 0;
    return postgres->pid == 0;
}

static bool stop_is_pending(void)
{
    sigset_t pending;
    sigpending(&pending);
    return sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM);
}

static bool launch(struct postgres *postgres, struct error *err)
{
    char *arguments[] = {
        "postgres",
        "-D",
        inside(postgres, "cluster"),
        "--port=5432",
        "--listen_addresses=",
        arena_printf(postgres->arena, "--unix_socket_directories=%s", postgres->shortcut),
        NULL,
    };
    if (!spawn(postgres, arguments, err))
        return false;

    /* Recovery after a crash takes as long as it takes. */
    while (PQping(postgres->address) != PQPING_OK) {
        if (has_ended(postgres))
            return fail_with_log(postgres, "PostgreSQL did not start", err);
        if (stop_is_pending())
            return fail(err, ERR_UNAVAILABLE, "stopped while waiting for PostgreSQL");
        pause_ms(READY_POLL_MS);
    }
    return true;
}

bool postgres_start(struct arena *arena, const char *data, struct postgres *postgres,
                    struct error *err)
{
    *postgres = (struct postgres){ .arena = arena };
    postgres->folder = arena_printf(arena, "%s/postgres", data);
    if (!open_folder(postgres, err) || !find_programs(postgres, err))
        return false;
    if (cluster_version(postgres) == 0 && !create_cluster(postgres, err))
        return false;

    /* No old server is left, but the process ids in its lock files may be in use again. */
    unlink(inside(postgres, "cluster/postmaster.pid"));
    unlink(inside(postgres, ".s.PGSQL.5432.lock"));

    /* Spelt out in full, or libpq would fill the gaps from PGHOSTADDR and its like. */
    postgres->address = arena_printf(arena,
                                     "host=%s hostaddr='' port=5432 user=framegate dbname=postgres "
                                     "options='' gssencmode=disable connect_timeout=10",
                                     postgres->shortcut);
    return launch(postgres, err);
}

bool postgres_revive(struct postgres *postgres, struct error *err)
{
    if (!has_ended(postgres))
        return true;
    log_line("PostgreSQL has stopped; starting it again");
    return launch(postgres, err);
}

void postgres_stop(struct postgres *postgres)
{
    if (has_ended(postgres))
        return;
    kill(postgres->pid, SIGINT);
    waitpid(postgres->pid, NULL, 0);
    postgres->pid = 0;
}
