#include "runner/import/text/number.h"

#include "core/base/text.h"

#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define GROUP_DIGITS 3
#define MAX_NUMBER_BYTES 400

/* The size of the group mark at `text`, or 0. */
static size_t group_mark_size(const char *text, char decimal_mark)
{
    static const char *const marks[] = { ".", ",", " ", "'", "\xc2\xa0", "\xe2\x80\xaf" };
    for (size_t i = 0; i < COUNT(marks); i++)
        if (*text == *marks[i] && *text != decimal_mark && text_starts_with(text, marks[i]))
            return strlen(marks[i]);
    return 0;
}

bool number_read(const char *text, char decimal_mark, double *number)
{
    char plain[MAX_NUMBER_BYTES];
    if (strlen(text) >= sizeof plain)
        return false;

    size_t sign = *text == '-' || *text == '+';
    size_t digits = strspn(text + sign, DIGITS);
    bool may_group = digits > 0 && digits <= GROUP_DIGITS && text[sign] != '0';
    size_t size = sign + digits;
    memcpy(plain, text, size);
    text += size;

    for (size_t mark; may_group && (mark = group_mark_size(text, decimal_mark));) {
        if (strspn(text + mark, DIGITS) != GROUP_DIGITS)
            return false;
        memcpy(plain + size, text + mark, GROUP_DIGITS);
        size += GROUP_DIGITS;
        text += mark + GROUP_DIGITS;
    }

    if (*text == '.' && decimal_mark != '.')
        return false;
    memcpy(plain + size, text, strlen(text) + 1);
    if (*text == decimal_mark)
        plain[size] = '.';
    return text_to_number(plain, number);
}

bool number_is_absent(const char *text)
{
    static const char *const words[] = { "", "-", "NA", "N/A", "#N/A", "NaN", "-NaN", "null" };
    if (*text >= '0' && *text <= '9')
        return false;
    for (size_t i = 0; i < COUNT(words); i++)
        if (strcasecmp(text, words[i]) == 0)
            return true;
    return false;
}
