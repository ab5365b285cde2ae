/* Gives a source's tokens, those of dead branches too, and acts on the directives between them. */
#ifndef KIT_SCANNER_PREPROCESSOR_H
#define KIT_SCANNER_PREPROCESSOR_H

#include "program/options.h"
#include "program/scanner/editor.h"
#include "program/scanner/phrase.h"

typedef struct {
    const kit_options *options;
    kit_editor editor;
    kit_names names;
    kit_lexer lexer;
    kit_phrase directive;

    size_t depth;      /* of open conditionals */
    size_t dead_depth; /* of the outermost that is in a dead branch, or 0 */
    bool branch_taken; /* by that one, earlier */

    bool has_header;      /* mc/kernel.h is pasted outside all conditionals */
    bool macros_in_doubt; /* something unseen may have changed any of them */
    bool self_contained;
    mc_status status; /* after a failure, the tokens end */
} kit_preprocessor;

/* Takes zeroed memory, which must be closed also after a failure. */
mc_status kit_preprocessor_open(kit_preprocessor *input, const char *source,
                                const kit_options *options);
void kit_preprocessor_close(kit_preprocessor *input);

kit_token kit_next_token(kit_preprocessor *input);

/* Refuses the source with the current cause. In a dead branch, that is left to the compiler. */
void kit_refuse_token(kit_preprocessor *input, const kit_token *token);

#endif
