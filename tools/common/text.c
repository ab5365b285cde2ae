#include "text.h"

#include <inttypes.h>

int read_character(const char *bytes, uint32_t *code)
{
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    uint8_t lead = (uint8_t)*bytes;
    *code = lead;
    if (lead < 0x80) return 1;
    if (lead < 0xC0 || lead >= 0xF8) return 0;

    int length = 2 + (lead >= 0xE0) + (lead >= 0xF0);
    *code = lead & (0x7FU >> length);
    for (int i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) return 0;
        *code = *code << 6 | (bytes[i] & 0x3F);
    }
    bool is_surrogate = *code >= 0xD800 && *code <= 0xDFFF;
    return *code < smallest[length] || *code > 0x10FFFF || is_surrogate ? 0 : length;
}

bool is_printable(uint32_t code)
{
    return code >= ' ' && (code < 0x7F || code >= 0xA0) && code != 0xFFFE && code != 0xFFFF;
}

void print_foreign(FILE *stream, const char *text)
{
    while (*text) {
        uint32_t code;
        int length = read_character(text, &code);
        bool printable = length && is_printable(code);
        if (printable)
            fwrite(text, 1, (size_t)length, stream);
        else if (*text == '\n')
            fputs("\n    ", stream);
        else
            fprintf(stream, "\\x%02x", (uint8_t)*text);
        text += printable ? length : 1;
    }
}

void print_line(FILE *stream, const char *before, const char *foreign)
{
    fputs(before, stream);
    print_foreign(stream, foreign);
    fputc('\n', stream);
}

figure short_size(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1024; unit++)
        amount /= 1024;
    figure result;
    snprintf(result.text, sizeof result.text, "%.4g %s", amount, units[unit]);
    return result;
}

figure grouped(uint64_t number)
{
    figure result = {0};
    char digits[24], *end = result.text;
    int count = snprintf(digits, sizeof digits, "%" PRIu64, number);
    for (int i = 0; i < count; i++) {
        if (i && (count - i) % 3 == 0) *end++ = ',';
        *end++ = digits[i];
    }
    return result;
}
