/* What the scanner has learnt about each identifier. */
#ifndef KIT_SCANNER_NAMES_H
#define KIT_SCANNER_NAMES_H

#include "program/scanner/lexer.h"

typedef enum {
    TYPE_UNKNOWN,
    TYPE_POINTER,
    TYPE_LOCAL_POINTER,
    TYPE_HEAP,
    TYPE_SIGNED,
    TYPE_UNSIGNED,
    TYPE_FLOATING,
    TYPE_CHAR, /* signed on some back ends, and unsigned on others */
    TYPE_BOOL
} kit_type_class;

typedef struct {
    kit_type_class class;
    unsigned size;
} kit_type;

typedef struct {
    kit_token word;

    const char *macro;   /* the body, up to its line's end; NULL while the name is not defined */
    kit_token head;      /* what stands before the body in its definition */
    bool macro_in_doubt; /* a conditional has defined or undefined it */
    bool takes_arguments;
    bool expanding;

    kit_type type;
    bool type_is_sure; /* from a typedef outside all braces and dead branches */

    size_t kernel_number; /* counts from 1 */
} kit_name;

/* Starts zeroed. */
typedef struct {
    void *root;
    bool failed;    /* the host ran out of memory */
    kit_name spare; /* takes the writes from then on */
} kit_names;

/* NULL if the word was never added. */
kit_name *kit_name_find(const kit_names *names, const kit_token *word);

/* Never NULL. The word's text must outlive the names. */
kit_name *kit_name_add(kit_names *names, const kit_token *word);

typedef void kit_name_visitor(const kit_name *name, void *data);
void kit_names_visit(const kit_names *names, kit_name_visitor *visit, void *data);

void kit_names_release(kit_names *names);

#endif
