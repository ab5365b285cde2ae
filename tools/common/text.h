/* Text for people. Paths, files and drivers' messages are bytes, and need not be text. */
#ifndef MC_TOOLS_TEXT_H
#define MC_TOOLS_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

/* The length of the UTF-8 character at the start of a string that is not empty, or 0 if there is no
 * valid one. */
int read_character(const char *bytes, uint32_t *code);

bool is_printable(uint32_t code);

/* Prints foreign text so that it cannot steer the terminal. Later lines are indented. */
void print_foreign(FILE *stream, const char *text);
void print_line(FILE *stream, const char *before, const char *foreign);

/* Returned by value, so `text` lasts to the end of the expression that made it. */
typedef struct {
    char text[32];
} figure;

figure short_size(uint64_t bytes); /* 1.5 GiB */
figure grouped(uint64_t number);   /* 1,610,612,736 */

#endif
