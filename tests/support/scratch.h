/* A private folder for one test, removed with all that it holds. */
#ifndef SUPPORT_SCRATCH_H
#define SUPPORT_SCRATCH_H

extern char scratch[]; /* its path, with no link in it */

void open_scratch(void);
void open_scratch_like(const char *pattern); /* a path that ends in XXXXXX */
void enter_scratch(void);                    /* opens it, and makes it the current folder */
void close_scratch(void);

/* Puts the folder's path in place of the %s. Valid until the next call. */
const char *in_scratch(const char *format);

#endif
