/* Files and processes that a test sets up for itself. */
#ifndef NATIVE_CPU_HELPERS_H
#define NATIVE_CPU_HELPERS_H

#include "fixture.h"
#include "scratch.h"

/* Opens the scratch folder and makes it the current one. */
void enter_scratch(void);

/* Creates the folders on the way too. The file is executable. */
void put_file(const char *name, const char *text);

size_t count_entries(const char *folder);
size_t address_space_bytes(void);

/* Runs `body` in a forked child, and gives its wait status: 0 if it returned true. */
int in_child(bool (*body)(void));

#endif
