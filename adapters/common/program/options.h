/* Build options, split into the compiler's arguments with no shell. */
#ifndef KIT_PROGRAM_OPTIONS_H
#define KIT_PROGRAM_OPTIONS_H

#include "program/buffer.h"

typedef struct {
    const char **words; /* one block from malloc, which holds their text too */
    size_t count;
    bool force_header; /* as -include does; that header must see the macros too */
} kit_options;

/* Splits at white space outside single and double quotes, and drops the quotes. Outside single
 * quotes, a backslash makes text of a quote, a space or a backslash after it. A lone -D, -U or -I
 * is joined to the next word. NULL has no words. */
mc_status kit_options_split(const char *text, kit_options *options);

/* Whether every word is known to act by its text alone, and to name no file. */
bool kit_options_are_self_contained(const kit_options *options);

/* Whether a macro, given by text that starts with its name, is for the user's code alone. Others,
 * such as _GNU_SOURCE and MC_..., steer the headers as well. */
bool kit_is_private_macro(const char *name);

/* A compiler applies -Dsize=4 to its own headers too, and breaks them. So the options for private
 * macros are written as directives before the source, and then dropped. */
void kit_options_write_macros(const kit_options *options, kit_buffer *source);
void kit_options_drop_macros(kit_options *options);

#endif
