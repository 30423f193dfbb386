#include "collector/process/admin_token.h"

#include "collector/process/data_folder.h"
#include "collector/store/tokens.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct settling {
    struct arena *arena;
    const char *given, *folder, *path;
};

bool admin_token_from_environment(const char **token, struct error *err)
{
    const char *value = getenv("FRAMEGATE_ADMIN_TOKEN");
    *token = value && value[0] ? value : NULL;
    for (const char *at = value; at && *at; at++)
        if (*at <= ' ' || *at > '~')
            return fail(err, ERR_USAGE,
                        "FRAMEGATE_ADMIN_TOKEN must be printable ASCII without spaces");
    return true;
}

/* The file may belong to another database, whose token must not be lost: it is used, not replaced.
 */
static const char *read_token(struct arena *arena, const char *path)
{
    char line[256] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    bool read = fgets(line, sizeof line, file) != NULL;
    fclose(file);
    size_t size = strcspn(line, " \t\r\n");
    return read && size > 0 ? arena_copy(arena, line, size) : NULL;
}

static bool write_token(const char *path, const char *token, struct error *err)
{
    unlink(path);
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool written = file >= 0 && dprintf(file, "%s\n", token) > 0 && fsync(file) == 0;
    if (!written)
        fail(err, ERR_SYSTEM, "cannot write %s: %s; or set FRAMEGATE_ADMIN_TOKEN", path,
             strerror(errno));
    if (file >= 0)
        close(file);
    return written;
}

static bool settle(struct db *db, void *context, struct error *err)
{
    struct settling *settling = context;
    bool exists = false;
    if (!db_lock_setup(db, err) || !store_admin_token_exists(db, &exists, err))
        return false;
    if (settling->given)
        return store_admin_token_put(db, settling->given, err);
    if (exists)
        return true;

    const char *token = read_token(settling->arena, settling->path);
    if (!token) {
        token = token_generate(settling->arena);
        if (!data_folder_make(settling->folder, err) || !write_token(settling->path, token, err))
            return false;
    }
    return store_admin_token_put(db, token, err);
}

bool admin_token_settle(struct arena *arena, struct db *db, const char *given, const char *folder,
                        const char **path, struct error *err)
{
    struct settling settling = { arena, given, folder, NULL };
    settling.path = arena_printf(arena, "%s/admin-token", folder);
    if (!db_transaction(db, settle, &settling, err))
        return false;

    struct caller caller = { 0 };
    const char *saved = given ? NULL : read_token(arena, settling.path);
    if (saved && !store_token_find(arena, db, saved, &caller, err))
        return false;
    *path = caller_is_collector_admin(&caller) ? settling.path : NULL;
    return true;
}
