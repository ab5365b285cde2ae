#include "program/scanner/names.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* A name starts with its word, so a token serves as a key. */
static int compare(const void *first, const void *second)
{
    const kit_token *left = first;
    const kit_token *right = second;
    if (left->length != right->length) return left->length - right->length;
    return memcmp(left->text, right->text, (size_t)left->length);
}

kit_name *kit_name_find(const kit_names *names, const kit_token *word)
{
    kit_name **found = tfind(word, &names->root, compare);
    return found ? *found : NULL;
}

kit_name *kit_name_add(kit_names *names, const kit_token *word)
{
    kit_name *name = kit_name_find(names, word);
    if (name) return name;
    name = malloc(sizeof *name);
    if (name) *name = (kit_name){.word = *word};
    if (name && tsearch(name, &names->root, compare)) return name;
    free(name);
    names->failed = true;
    names->spare = (kit_name){.word = *word};
    return &names->spare;
}

typedef struct {
    kit_name_visitor *visit;
    void *data;
} walk;

/* The walk passes an inner node three times. */
static void visit_once(const void *node, VISIT pass, void *data)
{
    const walk *current = data;
    if (pass == postorder || pass == leaf) current->visit(*(kit_name *const *)node, current->data);
}

void kit_names_visit(const kit_names *names, kit_name_visitor *visit, void *data)
{
    twalk_r(names->root, visit_once, &(walk){visit, data});
}

void kit_names_release(kit_names *names)
{
    tdestroy(names->root, free);
}
