/* The tool stands in the loader's place, towards the adapters that compile and towards its own copy
 * of the kit. Every failure in the tool ends the process. */
#ifndef COMPILE_HOST_H
#define COMPILE_HOST_H

#include <err.h>
#include <stdlib.h>

#include "program/buffer.h"

#define die(...) errx(EXIT_FAILURE, __VA_ARGS__)

/* Whether to print what adapters log, such as their compilers' warnings. */
extern bool host_is_verbose;

/* Starts an adapter. `add_device` may be NULL. Afterwards kit_cause() gives its causes too, and a
 * public call that it fails ends the process. */
mc_status host_start(const mc_table *table, mc_status (*add_device)(mc_device *device));

/* Ends the process if the buffer ran out of memory. Gives its text, never NULL. */
const char *text_of(const kit_buffer *buffer);

/* The result is from malloc. */
char *format_text(const char *format, ...) KIT_PRINTF(1);

/* A list of texts that it does not own. */
typedef kit_buffer text_list;

void list_add(text_list *list, const char *text);

static inline size_t list_count(const text_list *list)
{
    return list->size / sizeof(char *);
}

static inline const char *list_at(const text_list *list, size_t index)
{
    return ((const char *const *)list->bytes)[index];
}

#endif
