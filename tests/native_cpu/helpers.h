/* What a test learns of its own process, and of a forked one. */
#ifndef NATIVE_CPU_HELPERS_H
#define NATIVE_CPU_HELPERS_H

#include "files.h"
#include "fixture.h"
#include "scratch.h"

size_t address_space_bytes(void);

/* Runs `body` in a forked child, and gives its wait status: 0 if it returned true. */
int in_child(bool (*body)(void));

#endif
