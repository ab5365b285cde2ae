/* The host API of mc-runtime. Link with libmc_loader; there is no init call.
 *
 * These hold for every call:
 * - Bad input gets a status and a message in mc_last_error(), and changes nothing. A call that
 *   fails to allocate or create something sets its result to NULL.
 * - Size 0 gives NULL and success. Freeing or destroying NULL, and copying 0 bytes, succeed.
 * - Calls are thread-safe, on one queue too, and may be made from exit handlers and destructors.
 * - A call that takes no queue first waits for queued work that may use what it reads or releases.
 *   Wait yourself for kernels that you launch without this library.
 */
#ifndef MC_MC_H
#define MC_MC_H

#include "api/algorithms.h"
#include "api/algorithms_sort.h"
#include "api/device.h"
#include "api/heap.h"
#include "api/interop.h"
#include "api/launch.h"
#include "api/memory.h"
#include "api/pool.h"
#include "api/program.h"
#include "api/queue.h"
#include "api/status.h"
#include "api/transfer.h"

#endif
