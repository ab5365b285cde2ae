/* The one reader of MC_KERNEL signatures, which also prepares a source for the compiler.
 *
 * It sees neither the compiler's own macros nor included files. So it guesses: in a conditional, a
 * name that the source and the options do not define is undefined. It then writes its reading into
 * the source as compile-time checks, and a wrong guess fails the build instead of a launch. Kernels
 * in branches that it takes for dead are read too, in case they are not. */
#ifndef KIT_SCANNER_H
#define KIT_SCANNER_H

#include "program/buffer.h"
#include "program/options.h"

typedef struct {
    int64_t lowest;
    uint64_t highest;
} kit_range;

typedef struct {
    const char *name;
    size_t parameter_count;
    mc_parameter parameters[MC_MAX_PARAMETERS];
    kit_range ranges[MC_MAX_PARAMETERS]; /* of an integer: what it holds on every back end */
    char names[];
} kit_scanned_kernel;

typedef struct {
    char *source;        /* for mc_unit, from malloc; it defines the options' private macros */
    bool self_contained; /* neither it nor the options depend on the user's files or the time */
    size_t kernel_count;
    kit_scanned_kernel **kernels;
    mc_signature *signatures; /* the same kernels, for mc_unit */
} kit_scan;

/* What it cannot read is MC_ERROR_BUILD, with the line and the cause. */
mc_status kit_scan_source(const char *source, const kit_options *options, kit_scan *result);
void kit_scan_release(kit_scan *scan);

#endif
