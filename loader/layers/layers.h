#ifndef LOADER_LAYERS_H
#define LOADER_LAYERS_H

#include <mc/mc.h>

/* Reads MC_LAYERS. Asking for a layer that this version lacks is an error: a program that runs
 * without the checks its user asked for would pass for a checked one. */
mc_status layers_read(void);

#endif
