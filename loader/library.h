#ifndef LOADER_LIBRARY_H
#define LOADER_LIBRARY_H

#include <mc/mc.h>

/* dlopen, for a file that may be anything. `path` has a slash. */
mc_status library_open(const char *path, void **library);

#endif
