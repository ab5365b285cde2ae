/* A stream does its work on the calling thread. Threads that share one take turns, so that its
 * work never overlaps, as on any in-order queue. */
#ifndef CPU_STREAM_H
#define CPU_STREAM_H

#include "kit.h"

/* Fails, and takes no turn, once the device is lost. */
__attribute__((warn_unused_result)) mc_status cpu_turn_begin(mc_stream *stream);
void cpu_turn_end(mc_stream *stream);

#endif
