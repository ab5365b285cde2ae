/* Runs a program as a user does, and keeps what it printed. */
#ifndef SUPPORT_COMMAND_H
#define SUPPORT_COMMAND_H

#include <stdio.h>

typedef struct {
    int exit_code;
    char *output, *errors;
} command_result;

/* The arguments end with NULL. `input` is read from its start, and NULL is an empty one. Aborts if
 * the program cannot be started, or is killed. The result is valid until the next call. */
const command_result *run_command(FILE *input, const char *const *arguments);
#define RUN_COMMAND(input, ...) run_command(input, (const char *const[]){__VA_ARGS__, NULL})

#endif
