/* Build options, split into the compiler's arguments with no shell. */
#ifndef KIT_PROGRAM_OPTIONS_H
#define KIT_PROGRAM_OPTIONS_H

#include "kit.h"

typedef struct {
    const char **words; /* one block from malloc, which holds their text too */
    size_t count;
} kit_options;

/* Splits at white space outside single and double quotes, and drops the quotes. Outside single
 * quotes, a backslash makes text of a quote, a space or a backslash after it. A lone -D, -U or -I
 * is joined to the next word. NULL has no words. */
mc_status kit_options_split(const char *text, kit_options *options);

/* Whether every word is known to act by its text alone, and to name no file. */
bool kit_options_are_self_contained(const kit_options *options);

#endif
