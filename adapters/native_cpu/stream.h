/* A stream does its work on the calling thread. Threads that share one take turns, so that its
 * work never overlaps, as on any in-order queue. */
#ifndef CPU_STREAM_H
#define CPU_STREAM_H

#include "kit.h"

void cpu_stream_enter(mc_stream *stream);
void cpu_stream_leave(mc_stream *stream);

#endif
