/* Reads C types, as far as a launch needs to know them. */
#ifndef KIT_SCANNER_TYPES_H
#define KIT_SCANNER_TYPES_H

#include "program/scanner/editor.h"
#include "program/scanner/phrase.h"

#define KIT_BOOLS "bool _Bool"

kit_type kit_read_type(const kit_names *names, kit_slice words);

/* Reads a type and the name after it. `name` becomes NULL if there is none. */
kit_type kit_read_declaration(const kit_names *names, kit_slice words, const kit_token **name);

/* Learns the names in the words after `typedef`, and respells their type. */
void kit_learn_typedef(kit_names *names, kit_editor *editor, kit_slice words, bool sure);

/* OpenCL refuses parameters of size_t and its like, and its long long has 128 bits. This spells
 * them in a way that it accepts, and that means the same type to C and CUDA. */
void kit_respell_integer(kit_editor *editor, kit_slice words);

#endif
