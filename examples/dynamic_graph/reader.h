/* Reads edge lists in the forms that README.md describes. Input that it cannot be sure of ends the
 * program with the file, the line and the cause. */
#ifndef DYNAMIC_GRAPH_READER_H
#define DYNAMIC_GRAPH_READER_H

#include <stdbool.h>
#include <stdint.h>

typedef struct reader reader;

/* "-" is standard input. */
reader *reader_open(const char *path);

/* The size of a regular file; UINT64_MAX for a pipe. */
uint64_t reader_size(const reader *input);

/* False at the end of the input. */
bool read_edge(reader *input, uint64_t ends[2]);

void reader_close(reader *input);

#endif
