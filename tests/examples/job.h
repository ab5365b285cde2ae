/* Runs dynamic_graph as a user does, on the adapter that CTest names in MC_ADAPTERS. */
#ifndef EXAMPLES_JOB_H
#define EXAMPLES_JOB_H

#include <criterion/criterion.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
    int exit_code;
    char output[4096], errors[4096];
} job;

typedef struct {
    uint64_t vertices, edges, triangles;
} counts;

/* The name under which a job finds its input. */
#define INPUT "/dev/stdin"

/* `input` may be NULL, and is closed. The arguments end with NULL. */
job run_job(FILE *input, const char *const *arguments);
#define RUN(input, ...) run_job(input, (const char *const[]){__VA_ARGS__, NULL})

FILE *file_of(const char *bytes, size_t size);
#define FILE_OF(literal) file_of(literal, sizeof(literal) - 1)

/* The number after "label: " at the start of a line. */
uint64_t figure(const job *done, const char *label);

void expect_counts(job done, counts expected, const char *what);

/* A failure with `message` on standard error, and no count. */
void expect_refusal(job done, const char *message);

#endif
