/* Splitting and comparing the words of environment variables, the same in every locale. */
#ifndef LOADER_WORDS_H
#define LOADER_WORDS_H

#include <stdbool.h>
#include <stddef.h>

/* Part of a string. It is not terminated: print it with "%.*s" and SPELL. */
typedef struct {
    const char *start;
    size_t length;
} word;

#define SPELL(text) (int)(text).length, (text).start

/* The text from `start` up to `end`, without surrounding white space. */
word word_between(const char *start, const char *end);

/* The trimmed text before the next of `separators`. Moves `cursor` past that separator, or sets it
 * to NULL at the end of the text. */
word word_next(const char **cursor, const char *separators);

/* These two ignore the case of ASCII letters. */
bool word_is(word text, const char *name);
bool same_name(const char *first, const char *second);

#endif
