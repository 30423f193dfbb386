#include "runner/client/http.h"

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "runner/os/system.h"

#include <curl/curl.h>
#include <errno.h>
#include <string.h>

#define MAX_ATTEMPTS 4
#define FIRST_PAUSE_SECONDS 0.25
#define MAX_DOUBLINGS 6
#define MAX_PAUSE_SECONDS 60
#define CONNECT_SECONDS 10L
#define CONTINUE_WAIT_MS 1000L
#define SMALL_BODY_BYTES (1 << 16)
#define DEFAULT_SILENCE_SECONDS 30L
#define DEFAULT_MAX_REPLY_BYTES ((size_t)16 << 20)
#define MAX_REPLY_HEADERS 1000

struct attempt {
    struct arena *arena;
    const struct http_request *request;
    struct http_reply *reply;
    CURL *curl;
    uint64_t file_bytes; /* sent or received so far */
    const char *file_trouble;
    size_t piece, offset; /* of the next byte to send */
    struct buffer received;
    size_t max_reply_bytes;
    curl_off_t retry_after_seconds, sent_bytes;
    bool uses_bundle;
    char why[CURL_ERROR_SIZE];
};

static size_t on_send_file(char *out, size_t size, size_t count, void *context)
{
    struct attempt *attempt = context;
    struct http_file body = attempt->request->body_file;
    size_t wanted = MIN(size * count, body.size - attempt->file_bytes);
    if (fread(out, 1, wanted, body.file) != wanted) {
        attempt->file_trouble = ferror(body.file) ? strerror(errno) : "it became shorter";
        return CURL_READFUNC_ABORT;
    }
    attempt->file_bytes += wanted;
    return wanted;
}

static size_t receive_into_file(struct attempt *attempt, const char *data, size_t size)
{
    struct http_file reply = attempt->request->reply_file;
    attempt->file_bytes += size;
    if (attempt->file_bytes > reply.size)
        attempt->file_trouble = "more arrived than was announced";
    else if (fwrite(data, 1, size, reply.file) != size)
        attempt->file_trouble = strerror(errno);
    return attempt->file_trouble ? 0 : size;
}

static size_t on_send(char *out, size_t size, size_t count, void *context)
{
    struct attempt *attempt = context;
    for (; attempt->piece < attempt->request->body_count; attempt->piece++, attempt->offset = 0) {
        struct bytes piece = attempt->request->body[attempt->piece];
        size_t taken = MIN(size * count, piece.size - attempt->offset);
        if (taken > 0) {
            memcpy(out, piece.data + attempt->offset, taken);
            attempt->offset += taken;
            return taken;
        }
    }
    return 0;
}

static size_t on_receive(char *data, size_t size, size_t count, void *context)
{
    struct attempt *attempt = context;
    long status = 0;
    curl_easy_getinfo(attempt->curl, CURLINFO_RESPONSE_CODE, &status);
    if (attempt->request->reply_file.file && status == 200)
        return receive_into_file(attempt, data, size * count);
    if (size * count > attempt->max_reply_bytes - attempt->received.size)
        return 0;
    buffer_append(&attempt->received, data, size * count);
    return size * count;
}

static size_t on_header(char *data, size_t size, size_t count, void *context)
{
    struct attempt *attempt = context;
    struct http_reply *reply = attempt->reply;
    if (reply->header_count == MAX_REPLY_HEADERS)
        return 0;

    char *name = arena_copy(attempt->arena, data, size * count);
    name[strcspn(name, "\r\n")] = '\0';
    char *colon = strchr(name, ':');
    if (text_starts_with(name, "HTTP/")) { /* what came before was a 100, or a proxy's */
        reply->headers = NULL;
        reply->header_count = 0;
    } else if (colon) {
        *colon++ = '\0';
        *arena_push(attempt->arena, reply->headers, reply->header_count) =
            (struct http_header){ name, colon + strspn(colon, " \t") };
    }
    return size * count;
}

/* NULL if the address cannot be read or lacks that part. */
static const char *url_part(struct arena *arena, const char *url, CURLUPart which)
{
    CURLU *parsed = curl_url();
    char *part = NULL;
    if (curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK)
        curl_url_get(parsed, which, &part, 0);
    const char *copy = arena_text(arena, part);
    curl_free(part);
    curl_url_cleanup(parsed);
    return copy;
}

static bool is_loopback(struct arena *arena, const char *url)
{
    const char *host = url_part(arena, url, CURLUPART_HOST);
    return text_equal(host, "localhost") || text_equal(host, "127.0.0.1") ||
           text_equal(host, "[::1]");
}

static bool has_body(const struct http_request *request)
{
    return request->body_count || request->body_file.file;
}

static curl_off_t body_bytes(const struct http_request *request)
{
    curl_off_t size = (curl_off_t)request->body_file.size;
    for (size_t i = 0; i < request->body_count; i++)
        size += (curl_off_t)request->body[i].size;
    return size;
}

static struct curl_slist *list_headers(struct arena *arena, const struct http_request *request)
{
    /* With this, a refusal arrives before a large body is sent, and not as a broken pipe. */
    struct curl_slist *list = curl_slist_append(
        NULL, body_bytes(request) > SMALL_BODY_BYTES ? "Expect: 100-continue" : "Expect:");
    for (size_t i = 0; i < request->header_count; i++) {
        const struct http_header *header = &request->headers[i];
        if (header->value)
            list =
                curl_slist_append(list, arena_printf(arena, "%s: %s", header->name, header->value));
    }
    return list;
}

static void set_body(CURL *curl, struct attempt *attempt)
{
    struct http_file file = attempt->request->body_file;
    curl_easy_setopt(curl, CURLOPT_POST, 1L);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, body_bytes(attempt->request));
    curl_easy_setopt(curl, CURLOPT_READFUNCTION, file.file ? on_send_file : on_send);
    curl_easy_setopt(curl, CURLOPT_READDATA, attempt);
    curl_easy_setopt(curl, CURLOPT_EXPECT_100_TIMEOUT_MS, CONTINUE_WAIT_MS);
}

static void set_options(CURL *curl, struct attempt *attempt)
{
    const struct http_request *request = attempt->request;
    curl_easy_setopt(curl, CURLOPT_URL, request->url);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "framegate/" FRAMEGATE_VERSION);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, attempt->why);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME,
                     request->silence_seconds ? request->silence_seconds : DEFAULT_SILENCE_SECONDS);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, attempt);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, attempt);

    /* On Windows, a private authority often publishes no list of what it has revoked. */
    curl_easy_setopt(curl, CURLOPT_SSL_OPTIONS, (long)CURLSSLOPT_REVOKE_BEST_EFFORT);
    if (attempt->uses_bundle)
        curl_easy_setopt(curl, CURLOPT_CAINFO, environment_get("CURL_CA_BUNDLE"));
    if (is_loopback(attempt->arena, request->url))
        curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
    if (has_body(request))
        set_body(curl, attempt);
}

static CURLcode perform(struct attempt *attempt)
{
    const struct http_request *request = attempt->request;
    FILE *file = request->body_file.file ? request->body_file.file : request->reply_file.file;
    if (file && fseek(file, 0, SEEK_SET) != 0) {
        attempt->file_trouble = strerror(errno);
        return CURLE_READ_ERROR;
    }

    CURL *curl = attempt->curl = curl_easy_init();
    if (!curl)
        return CURLE_FAILED_INIT;
    struct curl_slist *headers = list_headers(attempt->arena, attempt->request);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    set_options(curl, attempt);

    struct http_reply *reply = attempt->reply;
    *reply = (struct http_reply){ 0 };
    CURLcode code = curl_easy_perform(curl);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply->status);
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &attempt->retry_after_seconds);
    curl_easy_getinfo(curl, CURLINFO_SIZE_UPLOAD_T, &attempt->sent_bytes);
    reply->body.size = attempt->received.size;
    reply->body.data = (const uint8_t *)buffer_finish(&attempt->received, attempt->arena);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    return code;
}

/* A bundle takes the place of the system's authorities, and is usually meant for one private
 * server. So it is used for a server that the system does not know. The curl program reads this
 * variable, but the library does not. */
static CURLcode perform_with_any_authority(struct attempt *attempt)
{
    const struct attempt fresh = *attempt;
    CURLcode code = perform(attempt);
    if (!environment_get("CURL_CA_BUNDLE") ||
        (code != CURLE_PEER_FAILED_VERIFICATION && code != CURLE_SSL_CACERT_BADFILE))
        return code;
    *attempt = fresh;
    attempt->uses_bundle = true;
    return perform(attempt);
}

static bool may_go_better(const struct attempt *attempt, CURLcode code)
{
    const struct http_request *request = attempt->request;
    long status = attempt->reply->status;
    bool turned_away = code == CURLE_COULDNT_CONNECT || code == CURLE_COULDNT_RESOLVE_HOST ||
                       code == CURLE_COULDNT_RESOLVE_PROXY || code == CURLE_SSL_CONNECT_ERROR ||
                       (code == CURLE_OK && (status == 429 || status == 503));
    bool dropped =
        code == CURLE_SEND_ERROR || code == CURLE_RECV_ERROR || code == CURLE_OPERATION_TIMEDOUT ||
        code == CURLE_HTTP2 || code == CURLE_HTTP2_STREAM || code == CURLE_GOT_NOTHING ||
        code == CURLE_PARTIAL_FILE || (code == CURLE_OK && (status == 502 || status == 504));
    if (code == CURLE_OPERATION_TIMEDOUT && request->is_brief)
        return false;
    bool arrived = attempt->sent_bytes >= body_bytes(request);
    return turned_away || (dropped && (request->repeatable || !arrived));
}

static bool check_headers(const struct http_request *request, struct error *err)
{
    for (size_t i = 0; i < request->header_count; i++) {
        const struct http_header *header = &request->headers[i];
        if (header->value && strpbrk(header->value, "\r\n"))
            return fail(err, ERR_USAGE, "the %s header would hold a line break", header->name);
    }
    return true;
}

static bool conclude(const struct attempt *attempt, CURLcode code, struct error *err)
{
    if (code == CURLE_OK)
        return true;
    if (attempt->file_trouble)
        return fail(err, ERR_SYSTEM, "the file could not be transferred: %s",
                    attempt->file_trouble);
    if (code == CURLE_WRITE_ERROR)
        return fail(err, ERR_LIMIT, "the reply has more than %zu bytes or %d headers",
                    attempt->max_reply_bytes, MAX_REPLY_HEADERS);
    return fail(err, ERR_UNAVAILABLE, "%s",
                attempt->why[0] ? attempt->why : curl_easy_strerror(code));
}

bool http_send(struct arena *arena, const struct http_request *request, struct http_reply *reply,
               struct error *err)
{
    if (!check_headers(request, err))
        return false;

    size_t max_bytes =
        request->max_reply_bytes ? request->max_reply_bytes : DEFAULT_MAX_REPLY_BYTES;
    double busy_until = clock_seconds() + request->busy_seconds;
    for (int number = 1;; number++) {
        struct attempt attempt = { arena, request, reply, .max_reply_bytes = max_bytes };
        CURLcode code = perform_with_any_authority(&attempt);
        double backoff = FIRST_PAUSE_SECONDS * (1 << MIN(number - 1, MAX_DOUBLINGS));
        double pause = MAX(backoff, (double)attempt.retry_after_seconds);
        bool told_to_wait = reply->status == 429 || attempt.retry_after_seconds > 0;
        bool waits_its_turn = reply->status == 503 && clock_seconds() < busy_until;
        if ((told_to_wait && request->caller_waits) ||
            (number >= MAX_ATTEMPTS && !waits_its_turn) || pause > MAX_PAUSE_SECONDS ||
            interrupt_pending() || !may_go_better(&attempt, code))
            return conclude(&attempt, code, err);
        clock_sleep(pause);
    }
}

const char *http_reply_header(const struct http_reply *reply, const char *name)
{
    for (size_t i = 0; i < reply->header_count; i++)
        if (curl_strequal(reply->headers[i].name, name))
            return reply->headers[i].value;
    return NULL;
}

bool http_base_url(struct arena *arena, const char *what, const char *url, const char **base,
                   struct error *err)
{
    const char *scheme = url_part(arena, url, CURLUPART_SCHEME);
    if (!text_equal(scheme, "http") && !text_equal(scheme, "https"))
        return fail(err, ERR_USAGE, "%s must be an address that starts with http:// or https://",
                    what);
    if (url_part(arena, url, CURLUPART_USER) || strpbrk(url, "?#"))
        return fail(err, ERR_USAGE, "%s cannot hold a user, a password, a '?' or a '#'", what);

    size_t size = strlen(url);
    while (url[size - 1] == '/')
        size--;
    *base = arena_copy(arena, url, size);
    return true;
}
