/* Numbers as programs write them, and as spreadsheets write them back. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "reader.h"

#define DIGITS "0123456789"

bool cell_refuse(reader *in, column which, const char *cause)
{
    if (which == in->open_ended) in->out->cut_off = true;
    if (!*in->cells[which]) return reader_fail(in, "%s is empty", column_names[which]);
    return reader_fail(in, "%s \"%s\" %s", column_names[which], in->cells[which], cause);
}

/* No cut makes such a cell, so it is an error at the end of the file too. */
static bool refuse_whole(reader *in, column which, const char *cause)
{
    in->open_ended = COLUMN_OTHER;
    return cell_refuse(in, which, cause);
}

/* Such as 1.23E+09. */
static bool is_scientific(const char *text)
{
    const char *exponent = text + strspn(text, DIGITS);
    if (exponent == text) return false;
    if (*exponent == '.' || *exponent == ',') exponent += 1 + strspn(exponent + 1, DIGITS);
    if (tolower((unsigned char)*exponent++) != 'e') return false;
    exponent += *exponent == '+';
    return *exponent && !exponent[strspn(exponent, DIGITS)];
}

static bool refuse_rounded(reader *in, column which)
{
    return refuse_whole(in, which,
                        "has lost digits to a spreadsheet's scientific notation. Use the original "
                        "file, or import that column as text");
}

/* Moves past the digits. False if the value outgrows 64 bits. */
static bool append_digits(const char **text, uint64_t *value)
{
    for (; **text >= '0' && **text <= '9'; ++*text)
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, **text - '0', value))
            return false;
    return true;
}

/* 1.048576E+06 spells out every digit. 1.05E+06 may stand for any of 10,000 numbers. */
static bool read_scientific(reader *in, column which, const char *fraction, uint64_t *value)
{
    fraction += *fraction == '.' || *fraction == ',';
    size_t digits = strspn(fraction, DIGITS);
    unsigned long exponent = strtoul(fraction + digits + 1, NULL, 10);
    if (exponent > digits) return refuse_rounded(in, which);
    if (exponent + strspn(fraction + exponent, "0") < digits)
        return cell_refuse(in, which, "is not a whole number from 0 up");
    char whole[CELL_BYTES] = {0};
    const char *rest = memcpy(whole, fraction, exponent);
    return append_digits(&rest, value) || refuse_whole(in, which, "is too large");
}

/* The length of the thousands separator here, if three digits follow it. */
static size_t separator_length(const char *text)
{
    /* The last three are the no-break space in UTF-8 and Latin-1, and its narrow form. */
    static const char *const separators[] = {",",        ".",    " ",           "'", "\xE2\x80\x99",
                                             "\xC2\xA0", "\xA0", "\xE2\x80\xAF"};
    for (size_t i = 0; i < sizeof separators / sizeof *separators; i++) {
        size_t length = strlen(separators[i]);
        if (strncmp(text, separators[i], length) == 0 && strspn(text + length, DIGITS) == 3)
            return length;
    }
    return 0;
}

/* 1.024 may be a fraction. It is one where commas part the cells, as 1,024 is among semicolons,
 * unless an earlier number such as 1.048.576 has shown otherwise. */
static bool may_be_fraction(const reader *in, char mark)
{
    char usual = in->header.delimiter == ';' ? ',' : '.';
    return mark != in->group_mark && (mark == usual || mark == in->decimal_mark);
}

/* What follows the leading digits: groups of thousands, then a fraction of zeros. */
static bool read_formatted(reader *in, column which, const char *rest, uint64_t *value)
{
    const char *text = in->cells[which];
    if (is_scientific(text)) return read_scientific(in, which, rest, value);
    char mark = *rest;
    int groups = 0;
    bool may_group = rest > text && rest - text <= 3 && *text != '0';
    for (size_t length; may_group && *rest == mark && (length = separator_length(rest)); groups++) {
        rest += length;
        if (!append_digits(&rest, value)) return refuse_whole(in, which, "is too large");
    }
    if (groups == 1 && !*rest && may_be_fraction(in, mark))
        return refuse_whole(in, which,
                            "may be a fraction or have a thousands separator. Save "
                            "that column as plain whole numbers");
    if (groups) in->group_mark = mark;
    if (rest > text && (*rest == '.' || *rest == ',') && rest[1] == '0') {
        in->decimal_mark = *rest++;
        rest += strspn(rest, "0");
    }
    if (*rest || rest == text) return cell_refuse(in, which, "is not a whole number from 0 up");
    if (in->group_mark && in->group_mark == in->decimal_mark)
        return cell_refuse(in, which,
                           "leaves open whether this file's mark parts thousands or "
                           "fractions. Save that column as plain whole numbers");
    return true;
}

bool cell_decimal(reader *in, column which, uint64_t *value)
{
    const char *rest = in->cells[which];
    *value = 0;
    if (!append_digits(&rest, value)) return refuse_whole(in, which, "is too large");
    return (!*rest && rest > in->cells[which]) || read_formatted(in, which, rest, value);
}

static int hexadecimal_digit(char character)
{
    if (character >= '0' && character <= '9') return character - '0';
    int letter = character | 0x20;
    return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

bool cell_hexadecimal(reader *in, column which, uint64_t *value)
{
    const char *text = in->cells[which];
    const char *digits = text[0] == '0' && (text[1] | 0x20) == 'x' ? text + 2 : text;
    const char *rest = digits;
    *value = 0;
    for (int digit; (digit = hexadecimal_digit(*rest)) >= 0; rest++) {
        if (*value >> 60) return refuse_whole(in, which, "is too large");
        *value = *value << 4 | (uint64_t)digit;
    }
    if (rest > digits && !*rest) return true;
    if (is_scientific(text)) return refuse_rounded(in, which);
    /* How printf writes a null pointer, and a spreadsheet the default stream. */
    bool is_null = strcasecmp(text, "(nil)") == 0 || (*text == '0' && !text[strspn(text, "0.,")]);
    return is_null || cell_refuse(in, which, "is not a hexadecimal number");
}

/* Spreadsheets mangle times in many ways. The order of rows is what counts, so that is no error. */
uint64_t cell_time_of_day(const reader *in)
{
    const char *text = in->cells[COLUMN_TIME];
    uint64_t instant = 0;
    for (int part = 0; part < 3; part++) {
        const char *start = text;
        uint64_t value = 0;
        if (!append_digits(&text, &value) || text == start || value > 60) return TRACE_NO_INSTANT;
        if (part < 2 && *text++ != ':') return TRACE_NO_INSTANT;
        instant = 60 * instant + value;
    }
    text += *text == '.' || *text == ',';
    for (int place = 0; place < 6; place++)
        instant = 10 * instant + (*text >= '0' && *text <= '9' ? (uint64_t)(*text++ - '0') : 0);
    return text[strspn(text, DIGITS)] ? TRACE_NO_INSTANT : instant;
}
