#include "runner/import/raw_record.h"

#include "core/base/text.h"

enum {
    MORE = 0x80, /* set in every byte of a number but the last */
    BITS_PER_BYTE = 7,
};

static bool read_number(FILE *file, uint64_t *offset, uint64_t *number)
{
    *number = 0;
    for (unsigned shift = 0; shift < 64; shift += BITS_PER_BYTE) {
        int byte = getc(file);
        if (byte == EOF)
            return false;
        ++*offset;
        *number |= (uint64_t)(byte & ~MORE) << shift;
        if (!(byte & MORE))
            return true;
    }
    return false;
}

static bool skip(FILE *file, uint64_t size)
{
    for (; size > 0; size--)
        if (getc(file) == EOF)
            return false;
    return true;
}

bool raw_record_next(FILE *file, struct raw_record *record)
{
    uint64_t size;
    record->offset = record->end;
    /* No record has type 0, which is what a file system leaves where it lost a write. */
    if (!read_number(file, &record->end, &record->type) || record->type == 0 ||
        !read_number(file, &record->end, &size))
        return false;

    size_t kept = MIN(size, sizeof record->fields);
    record->rest = (struct bytes){ record->fields, kept };
    record->damaged = false;
    record->end += size;
    return fread(record->fields, 1, kept, file) == kept && skip(file, size - kept);
}

uint64_t raw_number(struct raw_record *record)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && record->rest.size > 0; shift += BITS_PER_BYTE) {
        uint8_t byte = *record->rest.data++;
        record->rest.size--;
        number |= (uint64_t)(byte & ~MORE) << shift;
        if (!(byte & MORE))
            return number;
    }
    record->damaged = true;
    return 0;
}

const char *raw_text(struct arena *arena, struct raw_record *record)
{
    uint64_t size = raw_number(record);
    if (size > record->rest.size) {
        record->damaged = true;
        return "";
    }
    const char *text = (const char *)record->rest.data;
    record->rest.data += size;
    record->rest.size -= size;
    return text_clean(arena, text, size);
}
