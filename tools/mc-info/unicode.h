/* Paths and drivers' messages are bytes, and need not be text. */
#ifndef MC_INFO_UNICODE_H
#define MC_INFO_UNICODE_H

#include <stdint.h>

#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

/* The length of the UTF-8 character at the start of a string that is not empty, or 0 if there is no
 * valid one. */
int read_character(const char *bytes, uint32_t *code);

#endif
