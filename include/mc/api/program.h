/* Programs: kernel source, written against mc/kernel.h, built at run time or ahead of it. */
#ifndef MC_API_PROGRAM_H
#define MC_API_PROGRAM_H

#include "types.h"

/* Builds `source`, or loads it from the disk cache. The source needs no include path for
 * <mc/kernel.h>. `options` may be NULL; it is split at white space outside quotes and handed to the
 * compiler, so -DNAME=VALUE and -IDIR work on every adapter. MC_ERROR_BUILD carries the compiler's
 * log in mc_last_error(). Needs MC_CAN_BUILD. */
MC_API mc_status mc_program_build(mc_device *device, const char *source, const char *options,
                                  mc_program **program);

/* Loads the `size` bytes that mc_add_kernels or mc-compile made, with the best code that they hold
 * for the device. That takes no compiler and writes no file, unless only the image's source suits.
 * The bytes need no alignment, and are not kept. They are code: load only what you would run.
 *
 * From then on the image's algorithms serve the device, also after the program is destroyed.
 * A damaged image is MC_ERROR_INVALID_ARGUMENT. One that has nothing for the device is
 * MC_ERROR_UNSUPPORTED, and mc_last_error() says what to add. */
MC_API mc_status mc_program_load(mc_device *device, const void *image, size_t size,
                                 mc_program **program);

/* Finds an MC_KERNEL of the source itself, not of a file that it includes. The kernel is borrowed
 * from the program. */
MC_API mc_status mc_program_kernel(mc_program *program, const char *name, mc_kernel **kernel);

/* Waits for the device's queues, then destroys the program, also when the wait reports an error. */
MC_API mc_status mc_program_destroy(mc_program *program);

#endif
