/* The targets of an image, and the adapters that compile for them. */
#ifndef COMPILE_TARGETS_H
#define COMPILE_TARGETS_H

#include "host.h"

/* An adapter, with those of its targets that were asked for. */
typedef struct compiler {
    struct compiler *next;
    const char *name, *path;
    const mc_table *table;
    mc_targets facts;
    text_list targets; /* without the adapter's name */
} compiler;

typedef struct {
    compiler *compilers;
    bool has_source;
} target_set;

/* Takes `source`, `adapter:name`, or an adapter alone for its defaults. The set is never freed. */
void targets_add(target_set *set, const char *target);

/* The source, and the defaults of each of the project's adapters that can compile here. */
void targets_add_defaults(target_set *set);

#endif
