#include "collector/base/bucket.h"

#include "core/base/text.h"

#include <curl/curl.h>
#include <pthread.h>
#include <sodium.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define KEY_CHARACTERS LETTERS "0123456789-/"
#define STALL_SECONDS 5L
#define WRITE_STALL_SECONDS                                                                        \
    30L /* a store may be slow to make room, and no request waits for it                           \
         */
#define TIMEOUT_SECONDS 120L
#define MAX_ATTEMPTS 3
#define RETRY_NS 100000000L
#define MAX_REPLY_BYTES ((size_t)16 << 20)
#define MAX_CODE_LENGTH 60

static struct {
    const char *address;
    const char *root, *prefix; /* the bucket's own URL, and what comes before every key in it */
    const char *key_id, *secret, *token_header, *signing;
    pthread_key_t handle; /* each thread keeps its connection */
    atomic_bool is_down, is_being_tried;
} bucket;

static const char *variable(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && value[0] ? value : otherwise;
}

static bool consists_of(const char *text, const char *characters)
{
    return text[strspn(text, characters)] == '\0';
}

/* The message does not quote the URL, which might hold a password. */
static bool read_url(struct arena *arena, const char *url, struct error *err)
{
    struct words parts = text_split(arena, url, "/");
    bool ok = (text_starts_with(url, "https://") || text_starts_with(url, "http://")) &&
              parts.count >= 2 && consists_of(parts.items[1], KEY_CHARACTERS "._:[]");
    for (size_t i = 2; ok && i < parts.count; i++)
        ok = consists_of(parts.items[i], KEY_CHARACTERS "._") && parts.items[i][0] != '.';
    if (!ok)
        return fail(err, ERR_USAGE,
                    "--objects takes https://HOST/BUCKET or https://HOST/BUCKET/FOLDER, with names "
                    "of letters, digits and \"-._\", and without credentials");

    bucket.address = bucket.root = arena_printf(arena, "%s//%s", parts.items[0], parts.items[1]);
    bucket.prefix = "";
    for (size_t i = 2; i < parts.count; i++) {
        bucket.address = arena_printf(arena, "%s/%s", bucket.address, parts.items[i]);
        if (i == 2)
            bucket.root = bucket.address;
        else
            bucket.prefix = arena_printf(arena, "%s%s/", bucket.prefix, parts.items[i]);
    }
    return true;
}

static void close_handle(void *handle)
{
    curl_easy_cleanup(handle);
}

bool bucket_use(struct arena *arena, const char *url, struct error *err)
{
    if (!read_url(arena, url, err))
        return false;
    bucket.key_id = variable("AWS_ACCESS_KEY_ID", NULL);
    bucket.secret = variable("AWS_SECRET_ACCESS_KEY", NULL);
    if (!bucket.key_id || !bucket.secret)
        return fail(err, ERR_USAGE, "--objects needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");

    const char *token = variable("AWS_SESSION_TOKEN", NULL);
    const char *region = variable("AWS_REGION", variable("AWS_DEFAULT_REGION", "us-east-1"));
    bucket.token_header = token ? arena_printf(arena, "x-amz-security-token: %s", token) : NULL;
    bucket.signing = arena_printf(arena, "aws:amz:%s:s3", region);
    return pthread_key_create(&bucket.handle, close_handle) == 0 ||
           fail(err, ERR_SYSTEM, "cannot keep connections to the object store");
}

const char *bucket_address(void)
{
    return bucket.address;
}

struct call {
    const char *method, *url;
    struct bytes body; /* without data unless it is a PUT */
    struct buffer *reply;
    CURLcode code;
    long status;
};

static size_t receive(const char *data, size_t size, size_t count, void *context)
{
    struct buffer *reply = context;
    if (reply->size + size * count > MAX_REPLY_BYTES)
        return 0;
    buffer_append(reply, data, size * count);
    return size * count;
}

/* The store checks the body against this hash. */
static struct curl_slist *make_headers(struct bytes body)
{
    uint8_t hash[crypto_hash_sha256_BYTES];
    char hex[2 * sizeof hash + 1], line[sizeof hex + 32];
    crypto_hash_sha256(hash, body.data, body.size);
    snprintf(line, sizeof line, "x-amz-content-sha256: %s",
             sodium_bin2hex(hex, sizeof hex, hash, sizeof hash));

    struct curl_slist *headers = curl_slist_append(NULL, line);
    if (body.data)
        headers = curl_slist_append(headers, "Content-Type: application/octet-stream");
    return bucket.token_header ? curl_slist_append(headers, bucket.token_header) : headers;
}

static void attempt(struct call *call)
{
    CURL *curl = pthread_getspecific(bucket.handle);
    if (!curl) {
        curl = curl_easy_init();
        pthread_setspecific(bucket.handle, curl);
    }
    struct curl_slist *headers = make_headers(call->body);
    curl_easy_setopt(curl, CURLOPT_URL, call->url);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, call->method);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_AWS_SIGV4, bucket.signing);
    curl_easy_setopt(curl, CURLOPT_USERNAME, bucket.key_id);
    curl_easy_setopt(curl, CURLOPT_PASSWORD, bucket.secret);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "framegate/" FRAMEGATE_VERSION);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 0L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, STALL_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME,
                     call->body.data ? WRITE_STALL_SECONDS : STALL_SECONDS);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, TIMEOUT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, call->reply);
    if (call->body.data) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, (long)call->body.size);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, call->body.data);
    }
    if (variable("CURL_CA_BUNDLE", NULL))
        curl_easy_setopt(curl, CURLOPT_CAINFO, getenv("CURL_CA_BUNDLE"));

    buffer_truncate(call->reply, 0);
    call->code = curl_easy_perform(curl);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &call->status);
    curl_easy_reset(curl);
    curl_slist_free_all(headers);
}

static bool is_passing_trouble(const struct call *call)
{
    return call->code != CURLE_OK || call->status >= 500 || call->status == 429;
}

/* Only the code of a refusal is quoted, since the rest can repeat the credentials. */
static bool succeeded(const struct call *call, struct error *err)
{
    if (call->code != CURLE_OK)
        return fail(err, ERR_UNAVAILABLE, "cannot reach the object store at %s: %s", bucket.address,
                    curl_easy_strerror(call->code));
    if (call->status >= 200 && call->status < 300)
        return true;

    const char *code = strstr(buffer_text(call->reply), "<Code>");
    code = code ? code + strlen("<Code>") : "";
    enum error_kind kind = is_passing_trouble(call)               ? ERR_UNAVAILABLE
                           : text_starts_with(code, "NoSuchKey<") ? ERR_NOT_FOUND
                                                                  : ERR_SYSTEM;
    return fail(err, kind, "the object store answered %s %s with %ld %.*s", call->method, call->url,
                call->status, (int)MIN(strspn(code, LETTERS), MAX_CODE_LENGTH), code);
}

/* Callers hold a database connection. If all of them waited for a store that hangs, none would be
 * left for trends. So once it has timed out, one caller at a time tries it and the others fail. */
static bool perform(struct call call, struct error *err)
{
    bool is_trial = bucket.is_down;
    if (is_trial && atomic_exchange(&bucket.is_being_tried, true))
        return fail(err, ERR_UNAVAILABLE, "the object store at %s does not answer", bucket.address);

    for (int attempts = 1;; attempts++) {
        attempt(&call);
        bucket.is_down = call.code == CURLE_OPERATION_TIMEDOUT;
        if (!is_passing_trouble(&call) || bucket.is_down || attempts == MAX_ATTEMPTS)
            break;
        nanosleep(&(struct timespec){ .tv_nsec = RETRY_NS }, NULL);
    }
    if (is_trial)
        bucket.is_being_tried = false;
    return succeeded(&call, err);
}

/* `reply` may be NULL. */
static bool perform_on_key(const char *method, const char *key, struct bytes body,
                           struct buffer *reply, struct error *err)
{
    if (!bucket.address)
        return fail(err, ERR_SYSTEM,
                    "another collector has moved data to an object store; give this one the same "
                    "--objects");
    struct buffer url = { 0 }, ignored = { 0 };
    buffer_printf(&url, "%s/%s%s", bucket.root, bucket.prefix, key);
    bool ok =
        perform((struct call){ method, url.data, body, .reply = reply ? reply : &ignored }, err);
    buffer_free(&ignored);
    buffer_free(&url);
    return ok;
}

bool bucket_get(const char *key, struct buffer *contents, struct error *err)
{
    return perform_on_key("GET", key, (struct bytes){ 0 }, contents, err);
}

bool bucket_put(const char *key, struct bytes contents, struct error *err)
{
    return perform_on_key("PUT", key, contents, NULL, err);
}

bool bucket_delete(const char *key, struct error *err)
{
    return perform_on_key("DELETE", key, (struct bytes){ 0 }, NULL, err) ||
           err->kind == ERR_NOT_FOUND;
}

static const char *key_for_query(struct arena *arena, const char *key)
{
    char *escaped = curl_easy_escape(NULL, arena_printf(arena, "%s%s", bucket.prefix, key), 0);
    const char *copy = arena_text(arena, escaped);
    curl_free(escaped);
    return copy;
}

static struct words keys_in(struct arena *arena, const char *listing)
{
    struct words keys = { 0 };
    const char *start = arena_printf(arena, "<Key>%s", bucket.prefix);
    for (const char *key = strstr(listing, start); key; key = strstr(key, start)) {
        key += strlen(start);
        size_t size = strspn(key, KEY_CHARACTERS);
        if (key[size] == '<')
            words_add(arena, &keys, arena_printf(arena, "%.*s", (int)size, key));
    }
    return keys;
}

/* Older versions of libcurl sign the query as it is written, so its parameters are in order. */
bool bucket_list(struct arena *arena, const char *folder, const char *after, struct words *keys,
                 bool *more, struct error *err)
{
    const char *url = arena_printf(arena, "%s/?list-type=2&prefix=%s%s%s", bucket.root,
                                   key_for_query(arena, folder), after ? "&start-after=" : "",
                                   after ? key_for_query(arena, after) : "");
    struct buffer reply = { 0 };
    bool ok = perform((struct call){ "GET", url, .reply = &reply }, err) &&
              (strstr(buffer_text(&reply), "<ListBucketResult") ||
               fail(err, ERR_USAGE, "%s is not a bucket; --objects takes https://HOST/BUCKET",
                    bucket.root));
    *keys = keys_in(arena, buffer_text(&reply));
    *more = strstr(buffer_text(&reply), "<IsTruncated>true<") != NULL;
    buffer_free(&reply);
    return ok;
}
