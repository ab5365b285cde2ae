/* How mc-compile learns which device-wide algorithms an image needs. */
#ifndef MC_REHEARSE_H
#define MC_REHEARSE_H

#include "mc.h"

/* How many arrays mc_rehearse is given. */
#define MC_REHEARSAL_ARRAYS 16

/* You define this. It calls algorithms on `queue` as your program will, and nothing runs. It is
 * itself called many times, with `n` from 2 to 2^32, since the number of items chooses the kernels.
 * The arrays stand for any that a call reads or writes on the device: they are aligned and apart,
 * and have no memory behind them. A call that fails ends the build, so none needs a check. */
MC_API void mc_rehearse(mc_queue *queue, size_t n, void *const *arrays);

#endif
