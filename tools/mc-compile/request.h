/* The command line. */
#ifndef COMPILE_REQUEST_H
#define COMPILE_REQUEST_H

#include "host.h"

typedef struct {
    const char *source, *algorithms; /* one may be NULL */
    const char *output;
    const char *symbol, *depfile; /* or NULL */
    text_list targets, definitions, folders;
    text_list options; /* each is ADAPTER=OPTION */
} request;

/* Ends the process after --help, --version or a mistake. */
void request_read(int argc, char **argv, request *asked);

/* The source's options as mc_program_build takes them, from malloc. With "" they have none of any
 * adapter's own. */
char *request_options(const request *asked, const char *adapter);

#endif
