/* A unit's options in the form that OpenCL takes. */
#ifndef OPENCL_OPTIONS_H
#define OPENCL_OPTIONS_H

#include "opencl.h"

typedef struct {
    char *prelude; /* goes ahead of the source */
    char *flags;
    int *folders; /* descriptors that the flags name */
    size_t folder_count;
} opencl_options;

/* Release the result after the build, and after a failure too. */
mc_status opencl_translate_options(const mc_unit *unit, cl_version language,
                                   opencl_options *options);
void opencl_release_options(opencl_options *options);

#endif
