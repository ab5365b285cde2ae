/* Reads C types, as far as a launch needs to know them. */
#ifndef KIT_SCANNER_TYPES_H
#define KIT_SCANNER_TYPES_H

#include "program/scanner/phrase.h"

kit_type kit_read_type(const kit_names *names, kit_slice words);

/* Reads a type and the name after it. `name` becomes NULL if there is none. */
kit_type kit_read_declaration(const kit_names *names, kit_slice words, const kit_token **name);

/* Learns the names in the words after `typedef`. */
void kit_learn_typedef(kit_names *names, kit_slice words, bool sure);

/* What OpenCL accepts for this word of a scalar parameter's type, or NULL if it accepts the word.
 */
const char *kit_portable_spelling(const kit_token *word);

#endif
