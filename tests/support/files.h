/* Files that a test sets up or reads. A failure aborts, so these serve with or without Criterion.
 */
#ifndef SUPPORT_FILES_H
#define SUPPORT_FILES_H

#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* Aborts with "cannot <verb> <name>" and errno, unless it `worked`. */
static inline void insist(bool worked, const char *verb, const char *name)
{
    if (worked) return;
    warn("cannot %s %s", verb, name);
    abort();
}

/* Replaces `*text`, which is NULL or from malloc, with the file's text. Closes the file. */
void read_and_close(FILE *file, char **text);

/* Valid until the next call. */
const char *file_text(const char *path);

/* Creates the folders on the way too. The file is executable. */
void write_file(const char *path, const char *text);

/* Leaves out hidden ones. */
size_t count_entries(const char *folder);

void remove_tree(const char *path);

#endif
