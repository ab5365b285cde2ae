#ifndef KIT_POOL_PLACE_H
#define KIT_POOL_PLACE_H

#include "request.h"

/* Serves a request that request_reuse could not, by ever dearer means: what other queues have
 * finished with, new memory, and at last all that can be reclaimed. Called under the lock, which it
 * may let go of for a while. */
mc_status place(pool_request *request);

#endif
