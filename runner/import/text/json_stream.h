/* JSON a token at a time, for what jansson cannot take: files larger than memory, files that were
 * cut short, and the bare NaN that some tools write.
 *
 *     while (json_stream_member(json))
 *         if (json_stream_at(json, "ts"))
 *             time = json_stream_number(json);
 *         else
 *             json_stream_skip(json);
 *
 * Loops end at the closing bracket, and all of them at the end of the file or at damage.
 */
#ifndef RUNNER_IMPORT_TEXT_JSON_STREAM_H
#define RUNNER_IMPORT_TEXT_JSON_STREAM_H

#include "core/base/buffer.h"
#include "core/base/error.h"
#include "runner/import/text/source.h"

enum token {
    TOKEN_STOPPED,
    TOKEN_OBJECT,
    TOKEN_ARRAY,
    TOKEN_CLOSE,
    TOKEN_TEXT,
    TOKEN_WORD, /* a number, true, false, null, NaN or Infinity */
};

struct json_stream {
    struct text_source source;
    enum token token;
    struct buffer key, text; /* only the start of a long one */
    bool cut;                /* the file ended inside the document */
    const char *damage;      /* what was expected */
};

/* Goes to the first token of a seekable file, which seems to end after about `max_bytes`. A stream
 * starts zeroed, and can be started again. */
void json_stream_start(struct json_stream *json, FILE *file, size_t max_bytes);
void json_stream_free(struct json_stream *json);

/* Go to the first token of the next value in an object, or in an array. If that opens another, the
 * caller must read or skip it. */
bool json_stream_member(struct json_stream *json);
bool json_stream_item(struct json_stream *json);

/* For JSON among other text: goes to the value after the next PREFIXKEY:, as to a member KEY. */
bool json_stream_find(struct json_stream *json, const char *prefix);

/* Whether the current value opens an object or array of that kind. If not, it is skipped. */
bool json_stream_enter(struct json_stream *json, enum token kind);
void json_stream_skip(struct json_stream *json);

bool json_stream_at(const struct json_stream *json, const char *key);

/* These skip a value of another kind. A number may be in quotes; anything else is NaN. The text is
 * valid UTF-8 within the limit of a name, or NULL if it is empty or no text. */
double json_stream_number(struct json_stream *json);
const char *json_stream_text(struct arena *arena, struct json_stream *json);

/* False, with the line, after damage; and after a cut unless `may_be_cut`. */
MUST_USE bool json_stream_finish(const struct json_stream *json, bool may_be_cut,
                                 struct error *err);

#endif
