/* A short run of tokens with its object-like macros expanded: a signature, a type or a condition.
 */
#ifndef KIT_SCANNER_PHRASE_H
#define KIT_SCANNER_PHRASE_H

#include "program/scanner/names.h"

#define KIT_PHRASE_TOKENS 1024

typedef struct {
    size_t count;
    size_t steps; /* tokens met, macros included; past KIT_PHRASE_TOKENS, the rest is dropped */
    kit_token tokens[KIT_PHRASE_TOKENS];
} kit_phrase;

/* The tokens from `at` up to `end`, which is not one of them. */
typedef struct {
    const kit_token *at;
    const kit_token *end;
} kit_slice;

static inline void kit_phrase_clear(kit_phrase *phrase)
{
    phrase->count = phrase->steps = 0;
}

static inline bool kit_phrase_is_cut(const kit_phrase *phrase)
{
    return phrase->steps > KIT_PHRASE_TOKENS;
}

static inline kit_slice kit_phrase_slice(const kit_phrase *phrase)
{
    return (kit_slice){phrase->tokens, phrase->tokens + phrase->count};
}

void kit_phrase_add(kit_phrase *phrase, const kit_token *token);
void kit_phrase_expand(kit_phrase *phrase, const kit_names *names, const kit_token *token);

/* Passes the next token if it has this text. */
bool kit_slice_take(kit_slice *slice, const char *text);

/* Passes and gives the tokens before the next `sign` outside brackets, or all that are left. */
kit_slice kit_slice_until(kit_slice *slice, const char *sign);

/* How many of the tokens are among `wanted`, which are separated by single spaces. */
size_t kit_slice_count(kit_slice words, const char *wanted);

/* Drops __attribute__((...)) and its like. */
void kit_phrase_drop_attributes(kit_phrase *phrase);

/* A guess at the value of an #if. A name is 0, and what cannot be read is false. */
bool kit_condition_holds(kit_slice condition);

#endif
