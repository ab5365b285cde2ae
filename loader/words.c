#include "words.h"

#include <string.h>

static bool is_space(char character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

/* Not tolower: in a Turkish locale, the lower case of the I in NATIVE_CPU is no i. */
static int lower(char character)
{
    return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
}

word word_between(const char *start, const char *end)
{
    while (start < end && is_space(*start))
        start++;
    while (start < end && is_space(end[-1]))
        end--;
    return (word){start, (size_t)(end - start)};
}

word word_next(const char **cursor, const char *separators)
{
    const char *start = *cursor;
    const char *end = start + strcspn(start, separators);
    *cursor = *end ? end + 1 : NULL;
    return word_between(start, end);
}

bool word_is(word text, const char *name)
{
    if (strlen(name) != text.length) return false;
    for (size_t i = 0; i < text.length; i++)
        if (lower(text.start[i]) != lower(name[i])) return false;
    return true;
}

bool same_name(const char *first, const char *second)
{
    return word_is((word){first, strlen(first)}, second);
}
