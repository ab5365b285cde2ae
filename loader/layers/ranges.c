#include "ranges.h"

#include <limits.h>
#include <stdlib.h>

#include "layers.h"

typedef struct page_map {
    uint64_t page_bytes;
    uint8_t mapped[]; /* a bit for each page */
} page_map;

static page_map *create_map(const call *self, size_t size)
{
    uint64_t page_bytes = 0;
    self->table->device_get(call_device(self), MC_DEVICE_PAGE_BYTES, &page_bytes);
    page_map *map = page_bytes ? calloc(1, sizeof *map + size / page_bytes / CHAR_BIT + 1) : NULL;
    if (map) map->page_bytes = page_bytes;
    return map;
}

void range_reserve(call *self, size_t size, void **base)
{
    block *made = block_prepare(self, RESERVATION);
    if (!made) return;
    call_answer(self, self->table->address_reserve(call_device(self), size, base));
    if (self->status != MC_OK || !*base) {
        free(made);
        return;
    }
    made->size = size;
    if (validating()) made->pages = create_map(self, size);
    block_add(made, *base, NULL);
}

static void mark(page_map *map, size_t offset, size_t size, bool mapped)
{
    for (size_t page = offset / map->page_bytes; page < (offset + size) / map->page_bytes; page++) {
        uint8_t *byte = &map->mapped[page / CHAR_BIT], bit = 1U << page % CHAR_BIT;
        *byte = mapped ? *byte | bit : *byte & ~bit;
    }
}

void range_set_mapped(call *self, void *address, size_t size, bool mapped)
{
    const mc_table *table = self->table;
    call_answer(self, (mapped ? table->address_map : table->address_unmap)(call_device(self),
                                                                           address, size));
    layers_lock();
    block *range = self->status == MC_OK ? block_around(RESERVATION, address) : NULL;
    size_t offset = range ? (uintptr_t)address - range->node.key : 0;
    if (range && range->pages && size <= range->size - offset)
        mark(range->pages, offset, size, mapped);
    layers_unlock();
}

bool range_is_mapped(const block *self, size_t offset, size_t size)
{
    const page_map *map = self->kind == RESERVATION ? self->pages : NULL;
    if (!map) return true;
    for (size_t page = offset / map->page_bytes; page * map->page_bytes < offset + size; page++)
        if (!(map->mapped[page / CHAR_BIT] >> page % CHAR_BIT & 1)) return false;
    return true;
}

void range_import(call *self, const mc_ipc_handle *exported, void **ptr, size_t *size)
{
    block *made = block_prepare(self, IMPORT);
    if (!made) return;
    call_answer(self, self->table->ipc_open(call_device(self), exported, ptr, &made->size));
    if (self->status != MC_OK) {
        free(made);
        return;
    }
    if (size) *size = made->size;
    block_add(made, *ptr, NULL);
}
