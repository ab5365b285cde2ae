#ifndef KIT_PROGRAM_LOAD_H
#define KIT_PROGRAM_LOAD_H

#include "kit.h"

/* An algorithm's program: from an image that has been loaded, else from the slot program_build. */
mc_status kit_load_algorithm(mc_device *device, const char *source, mc_program **program);

#endif
