/* Blocks shared with another process. The back end shares whole chunks; a handle adds the block's
 * place in its chunk. */
#include <stdlib.h>
#include <string.h>

#include "block.h"
#include "depot.h"
#include "memory/peers.h"

typedef struct {
    char adapter[24];
    uint64_t version;
    uint64_t chunk_size, offset, size;
    mc_raw_handle raw;
    uint64_t checksum; /* against damage only: the back end trusts nothing in `raw` */
} handle_contents;

_Static_assert(sizeof(handle_contents) == sizeof(mc_ipc_handle), "a handle has no spare bytes");

enum { HANDLE_VERSION = 1 };

/* One mc_ipc_open. Several may have the same address. */
typedef struct {
    hash_entry entry;
    void *chunk;
    size_t chunk_size;
} import;

/* FNV-1a */
static uint64_t checksum_of(const handle_contents *contents)
{
    uint64_t sum = UINT64_C(0xCBF29CE484222325);
    for (size_t i = 0; i < offsetof(handle_contents, checksum); i++)
        sum = (sum ^ ((const uint8_t *)contents)[i]) * UINT64_C(0x100000001B3);
    return sum;
}

static mc_status export_block(mc_device *device, const void *ptr, mc_ipc_handle *handle)
{
    KIT_REQUIRE(handle);
    KIT_TRY(kit_backend.context_supports(device->context, MC_CAN_SHARE));
    pool_block block;
    KIT_TRY(block_at(device->depot, ptr, &block));
    if (!block_pool(&block)->spec.shareable)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the block's pool was not created as shareable");
    const kit_span *chunk = &block_region(&block)->span;
    handle_contents contents = {.version = HANDLE_VERSION,
                                .chunk_size = chunk->size,
                                .offset = (uintptr_t)ptr - (uintptr_t)chunk->base,
                                .size = block_usable_size(&block)};
    strncpy(contents.adapter, kit_backend.name, sizeof contents.adapter - 1);
    KIT_TRY(kit_backend.raw_export(device->context, chunk->base, chunk->size, &contents.raw));
    contents.checksum = checksum_of(&contents);
    memcpy(handle, &contents, sizeof contents);
    return MC_OK;
}

mc_status kit_ipc_export(mc_device *device, const void *ptr, mc_ipc_handle *handle)
{
    return kit_finish(UNDER_LOCK(device->depot, export_block(device, ptr, handle)),
                      "mc_ipc_export(%p)", ptr);
}

static mc_status read_handle(const mc_ipc_handle *handle, handle_contents *contents)
{
    memcpy(contents, handle, sizeof *contents);
    if (contents->checksum != checksum_of(contents) || contents->version != HANDLE_VERSION ||
        contents->chunk_size > LARGEST_REQUEST || contents->offset > contents->chunk_size ||
        !contents->size || contents->size > contents->chunk_size - contents->offset)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the handle is damaged, or of another version");
    if (strncmp(contents->adapter, kit_backend.name, sizeof contents->adapter - 1) != 0)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the handle is of another adapter");
    return MC_OK;
}

static mc_status open_block(mc_device *device, const mc_ipc_handle *handle, void **ptr,
                            size_t *size)
{
    KIT_REQUIRE(ptr);
    *ptr = NULL;
    KIT_REQUIRE(handle);
    KIT_TRY(depot_refuse_source(device->depot));
    KIT_TRY(kit_backend.context_supports(device->context, MC_CAN_SHARE));
    handle_contents contents;
    KIT_TRY(read_handle(handle, &contents));
    import *opened = malloc(sizeof *opened);
    if (!opened) return kit_fail_host_memory();
    opened->chunk_size = contents.chunk_size;
    mc_status status =
        kit_backend.raw_import(device->context, &contents.raw, opened->chunk_size, &opened->chunk);
    if (status != MC_OK) {
        free(opened);
        return status;
    }
    opened->entry.key = (uintptr_t)opened->chunk + contents.offset;
    *ptr = (void *)opened->entry.key;
    if (size) *size = contents.size;
    depot_lock(device->depot);
    hash_add(&device->depot->imports, &opened->entry);
    depot_unlock(device->depot);
    return MC_OK;
}

mc_status kit_ipc_open(mc_device *device, const mc_ipc_handle *handle, void **ptr, size_t *size)
{
    return kit_finish(open_block(device, handle, ptr, size), "mc_ipc_open");
}

static mc_status close_locked(mc_device *device, void *ptr)
{
    import *opened = hash_find(&device->depot->imports, (uintptr_t)ptr);
    if (!opened)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the address is no open result of mc_ipc_open");
    KIT_TRY(kit_backend.raw_close(device->context, opened->chunk, opened->chunk_size));
    hash_remove(&device->depot->imports, &opened->entry);
    free(opened);
    return MC_OK;
}

static mc_status close_block(mc_device *device, void *ptr)
{
    if (!ptr) return MC_OK;
    KIT_TRY(kit_wait_for_memory_users(device));
    return UNDER_LOCK(device->depot, close_locked(device, ptr));
}

mc_status kit_ipc_close(mc_device *device, void *ptr)
{
    return kit_finish(close_block(device, ptr), "mc_ipc_close(%p)", ptr);
}
