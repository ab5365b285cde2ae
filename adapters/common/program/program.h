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

/* Scans a source, and takes from the options what the scan has written into it. The unit points
 * into both. */
mc_status kit_prepare_unit(const char *source, kit_options *options, kit_scan *scan, mc_unit *unit);

/* Loads a binary, if need be with memory that the pools give back. */
mc_status kit_module_load(mc_device *device, const mc_binary *binary, mc_module **module);

/* Takes over the scan and the module, also when it fails. */
mc_status kit_program_assemble(mc_device *device, kit_scan *scan, mc_module *module,
                               mc_program **result);

#endif
