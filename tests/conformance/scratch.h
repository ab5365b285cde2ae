/* A private folder for one test, removed with all that it holds. */
#ifndef CONFORMANCE_SCRATCH_H
#define CONFORMANCE_SCRATCH_H

extern char scratch[];

void open_scratch(void);
void close_scratch(void);

/* Puts the folder's path in place of the %s. Valid until the next call. */
const char *in_scratch(const char *format);

#endif
