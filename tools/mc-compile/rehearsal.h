/* Learns which programs the algorithms would build, by running their host code on a device that
 * does nothing. */
#ifndef COMPILE_REHEARSAL_H
#define COMPILE_REHEARSAL_H

#include "host.h"

/* Starts the tool's copy of the kit. It comes before any other use of that. */
void rehearsal_start(void);

/* Calls the mc_rehearse of a shared library, for a device of the targets. Adds each program's
 * source to `sources`, from malloc. */
void rehearse(const char *library, const mc_targets *targets, text_list *sources);

#endif
