#include "core/report/html.h"

#include "core/base/json.h"

#include <sodium.h>
#include <string.h>

/* How a content security policy names an inline script or style sheet. */
static void put_hash(struct buffer *out, const char *text)
{
    uint8_t hash[crypto_hash_sha256_BYTES];
    char base64[sodium_base64_ENCODED_LEN(sizeof hash, sodium_base64_VARIANT_ORIGINAL)];
    crypto_hash_sha256(hash, (const uint8_t *)text, strlen(text));
    sodium_bin2base64(base64, sizeof base64, hash, sizeof hash, sodium_base64_VARIANT_ORIGINAL);
    buffer_printf(out, "'sha256-%s'", base64);
}

static void put_policy(struct buffer *out, struct html_parts parts)
{
    buffer_puts(out, "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                     "base-uri 'none'; form-action 'none'; script-src ");
    put_hash(out, parts.script);
    buffer_puts(out, "; style-src ");
    put_hash(out, parts.style);
    buffer_puts(out, "\">\n");
}

/* JSON has `<` only in strings, where it can be escaped. So no name can end the element. */
static void put_data(struct buffer *out, const char *id, const json_t *document)
{
    struct buffer json = { 0 };
    json_write(&json, document ? document : json_null(), false);
    buffer_printf(out, "<script type=\"application/json\" id=\"%s\">", id);
    for (const char *rest = buffer_text(&json); *rest;) {
        size_t plain = strcspn(rest, "<");
        buffer_append(out, rest, plain);
        rest += plain;
        if (*rest == '<') {
            buffer_puts(out, "\\u003c");
            rest++;
        }
    }
    buffer_puts(out, "</script>\n");
    buffer_free(&json);
}

void report_html(struct buffer *out, const struct job *job, const json_t *excerpts,
                 struct html_parts parts)
{
    buffer_puts(out, "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n");
    put_policy(out, parts);
    buffer_puts(out, "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                     "<meta name=\"color-scheme\" content=\"light dark\">\n"
                     "<meta name=\"referrer\" content=\"no-referrer\">\n"
                     "<title>framegate</title>\n");
    buffer_printf(out, "<style>%s</style>\n", parts.style);
    json_t *document = job_to_json(job);
    put_data(out, "job", document);
    json_decref(document);
    put_data(out, "excerpts", excerpts);
    buffer_puts(out, "</head>\n<body>\n<p id=\"unstarted\">This framegate report draws itself with "
                     "JavaScript. If it does not, download the file and open it.</p>\n");
    buffer_printf(out, "<script>%s</script>\n</body>\n</html>\n", parts.script);
}
