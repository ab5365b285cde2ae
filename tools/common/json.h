/* JSON that is valid whatever the text, and exact whatever the number. Like cJSON's own calls,
 * these accept a NULL parent and then fail, so a chain of them needs one check only. */
#ifndef MC_TOOLS_JSON_H
#define MC_TOOLS_JSON_H

#include <stdbool.h>
#include <stdint.h>

#include <cjson/cJSON.h>

bool add_text(cJSON *object, const char *name, const char *bytes);
bool add_text_or_null(cJSON *object, const char *name, const char *bytes);
bool add_integer(cJSON *object, const char *name, uint64_t value);
bool append_text(cJSON *array, const char *bytes);
cJSON *append_object(cJSON *array);

/* Prints to stdout if `whole`. False if it is not, or the host ran out of memory. */
bool print_and_delete(cJSON *root, bool whole);

#endif
