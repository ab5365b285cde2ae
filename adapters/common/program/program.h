#ifndef KIT_PROGRAM_H
#define KIT_PROGRAM_H

#include "device.h"
#include "program/scanner/scanner.h"

/* Nothing in a program or its kernels changes once it is built. */
struct mc_kernel {
    const mc_table *table;
    mc_device *device;
    mc_function *function; /* NULL if the preprocessor left the kernel out */
    const kit_scanned_kernel *scanned;
};

struct mc_program {
    const mc_table *table;
    mc_device *device;
    mc_module *module;
    kit_scan scan;
    mc_kernel kernels[]; /* as in the scan */
};

#endif
