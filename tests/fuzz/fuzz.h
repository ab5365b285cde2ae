/* What the fuzz targets share. A target checks properties of each result, beyond not crashing. */
#ifndef FUZZ_H
#define FUZZ_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define FUZZ_CHECK(condition) \
    ((condition) \
         ? (void)0 \
         : (fprintf(stderr, "%s:%d: %s is false\n", __FILE__, __LINE__, #condition), abort()))

/* The input up to its first zero, in a block from malloc that ends with it. */
static inline char *fuzz_text(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    FUZZ_CHECK(text);
    return text;
}

/* Unlike setenv, which keeps every value for ever. `name` must be the same in each call. */
static inline void fuzz_set_variable(const char *name, const char *value)
{
    static char *current;
    char *next;
    FUZZ_CHECK(asprintf(&next, "%s=%s", name, value) > 0 && putenv(next) == 0);
    free(current);
    current = next;
}

static inline void fuzz_write_file(const char *path, const void *bytes, size_t size)
{
    remove(path); /* some file systems write a truncated file to the disk at once */
    FILE *file = fopen(path, "we");
    FUZZ_CHECK(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

#endif
