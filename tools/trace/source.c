/* The file as chunks of text. Only ASCII matters to the formats, so all is passed on as it is but
 * a spreadsheet's "Unicode text", which is UTF-16 after a byte-order mark. */
#include <errno.h>
#include <string.h>

#include "reader.h"

static bool read_mark(reader *in, size_t size)
{
    text_source *source = &in->source;
    if (size >= 3 && memcmp(source->raw, "\xEF\xBB\xBF", 3) == 0) {
        source->next += 3;
        in->was_saved_by_hand = true;
    }
    if (size < 2 ||
        (memcmp(source->raw, "\xFF\xFE", 2) != 0 && memcmp(source->raw, "\xFE\xFF", 2) != 0))
        return true;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (converter == (iconv_t)-1) return reader_fail(in, "this system cannot read UTF-16");
    source->from_utf16 = converter;
    in->was_saved_by_hand = true;
    return true;
}

static bool decode(reader *in, size_t size)
{
    text_source *source = &in->source;
    char *from = source->raw, *to = source->decoded;
    size_t room = sizeof source->decoded;
    /* What comes before a bad character is used first, so that the error has the right line. */
    if (iconv(source->from_utf16, &from, &size, &to, &room) == (size_t)-1 && errno == EILSEQ &&
        to == source->decoded)
        return reader_fail(in, "the text is not valid UTF-16");
    memmove(source->raw, from, size);
    source->undecoded = size;
    source->next = source->decoded;
    source->end = to;
    return true;
}

bool source_advance(reader *in)
{
    text_source *source = &in->source;
    size_t kept = source->undecoded;
    size_t size = fread(source->raw + kept, 1, sizeof source->raw - kept, source->file);
    if (ferror(source->file)) return reader_fail(in, "%s", strerror(errno));
    source->next = source->raw;
    source->end = source->raw + size;
    if (!source->bytes_read && !read_mark(in, size)) return false;
    if (source->from_utf16 && !decode(in, kept + size)) return false;
    source->bytes_read += size;
    if (source->progress) source->progress(source->bytes_read);
    return true;
}

bool source_skip_zeros(reader *in)
{
    text_source *source = &in->source;
    while (source->next < source->end) {
        if (*source->next++) return reader_fail(in, "there is a zero byte, so the file is damaged");
        if (source->next == source->end && !source_advance(in)) return false;
    }
    return true;
}

void source_close(text_source *source)
{
    if (source->from_utf16) iconv_close(source->from_utf16);
}

size_t source_line_length(const reader *in)
{
    size_t size = (size_t)(in->source.end - in->source.next);
    const char *line_end = memchr(in->source.next, in->header.line_end, size);
    return line_end ? (size_t)(line_end - in->source.next) + 1 : size;
}
