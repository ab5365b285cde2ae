/* Reserved addresses with their mapped pages, and other processes' blocks. */
#ifndef LOADER_LAYERS_RANGES_H
#define LOADER_LAYERS_RANGES_H

#include "blocks.h"

/* These three answer their call. */
void range_reserve(call *self, size_t size, void **base);
void range_set_mapped(call *self, void *address, size_t size, bool mapped);
void range_import(call *self, const mc_ipc_handle *exported, void **ptr, size_t *size);

/* Whether `size` bytes, not 0, at `offset` within a block have memory behind them. Under the lock.
 */
bool range_is_mapped(const block *self, size_t offset, size_t size);

#endif
