/* Reads one kernel's signature, and writes the checks that make the compiler confirm it. */
#ifndef KIT_SCANNER_SIGNATURE_H
#define KIT_SCANNER_SIGNATURE_H

#include "program/scanner/editor.h"
#include "program/scanner/phrase.h"
#include "program/scanner/scanner.h"

typedef struct {
    kit_slice words;
    const kit_token *name; /* NULL if it has none */
    kit_type type;
} kit_declared_parameter;

/* Points into the phrase that it was read from. */
typedef struct {
    const kit_token *name;
    kit_slice list; /* between the parentheses */
    size_t count;
    kit_declared_parameter parameters[MC_MAX_PARAMETERS];
} kit_declaration;

/* Reads the words after MC_KERNEL. These two fail with a cause, but no line. */
mc_status kit_read_signature(const kit_names *names, kit_slice words, kit_declaration *kernel);

/* A definition needs more than a prototype does: a name and a passable type for each parameter. */
mc_status kit_check_definition(const kit_declaration *kernel);

/* For a checked definition. The result is from malloc, or is NULL. */
kit_scanned_kernel *kit_describe_kernel(const kit_declaration *kernel);

/* Respells the scalar types that C and CUDA allow for a parameter, and OpenCL does not. */
void kit_respell_parameters(kit_editor *editor, const kit_declaration *kernel);

/* Writes the lines that open a definition's body. `written` is the signature with no macro
 * expanded. */
void kit_write_checks(kit_buffer *lines, const kit_declaration *kernel, kit_slice written);

/* checks.h, which those lines need before them. */
extern const char kit_scanner_checks[];

#endif
