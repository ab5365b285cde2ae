/* Makes one text of a source and the files that it includes, so that the scanner sees all of it and
 * the image's source needs no files. */
#ifndef COMPILE_INCLUDES_H
#define COMPILE_INCLUDES_H

#include "host.h"

/* Looks for a file as a C compiler does, but only in `folders` and beside the file that includes
 * it. Other #include lines stay for the compiler. Adds each file's real path to `files`, once. The
 * text and the paths are from malloc. */
char *read_with_includes(const char *path, const text_list *folders, text_list *files);

#endif
