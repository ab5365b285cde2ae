#ifndef COMPILE_OUTPUT_H
#define COMPILE_OUTPUT_H

#include "host.h"

/* With a symbol, as C or C++ that defines it and <symbol>_size. With NULL, as it is. */
void write_image(const char *path, const char *symbol, const kit_buffer *image);

/* A rule for make or Ninja. */
void write_dependencies(const char *path, const char *output, const text_list *files);

#endif
