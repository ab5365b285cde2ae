/* Virtual memory: reserved ranges, backed piece by piece.
 *
 * A piece is one cuMemCreate. Its handle is released as soon as it is mapped, so that unmapping
 * frees it. The driver unmaps only whole pieces and grants access only to mapped ones, so each
 * reservation remembers where its pieces are. All of that is under the context's mapping_lock. */
#include "mapping.h"

#include <stdlib.h>

/* The driver does not promise that its own arithmetic survives sizes near SIZE_MAX. */
#define ADDRESS_SPACE_BYTES ((size_t)1 << 57)

typedef struct reservation {
    LIST_ENTRY(reservation) link;
    CUdeviceptr base;
    size_t size;
    bool stranded;          /* a lost context keeps some of its pieces, and so its addresses */
    uint32_t piece_pages[]; /* per page: the length of the piece that starts there, or 0 */
} reservation;

typedef struct mapping_peer {
    SLIST_ENTRY(mapping_peer) link;
    const gpu_facts *gpu;
} mapping_peer;

static CUmemLocation location_of(const gpu_facts *gpu)
{
    return (CUmemLocation){.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = gpu->ordinal};
}

static CUmemAllocationProp piece_properties(const gpu_facts *gpu)
{
    return (CUmemAllocationProp){.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                 .location = location_of(gpu),
                                 .allocFlags.gpuDirectRDMACapable = gpu->maps_for_rdma};
}

size_t mapping_page_bytes(const gpu_facts *gpu)
{
    CUmemAllocationProp properties = piece_properties(gpu);
    size_t bytes;
    if (CU(MemGetAllocationGranularity, &bytes, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM) ==
        MC_OK)
        return bytes;
    kit_log(MC_LOG_INFO, "CUDA device %d will not map pages: %s", gpu->ordinal, kit_cause());
    return 0;
}

static mc_status find_reservation(mc_context *context, CUdeviceptr address, size_t size,
                                  reservation **found)
{
    LIST_FOREACH (*found, &context->reservations, link) {
        size_t offset = address - (*found)->base;
        if (offset < (*found)->size && size <= (*found)->size - offset) return MC_OK;
    }
    return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the range is not inside one reservation");
}

static uint32_t *piece_at(const gpu_facts *gpu, reservation *range, CUdeviceptr address)
{
    return &range->piece_pages[(address - range->base) / gpu->page_bytes];
}

mc_status cuda_range_reserve(mc_context *context, size_t size, void **base)
{
    KIT_TRY(cuda_context_supports(context, MC_CAN_MAP_PAGES));
    if (size > ADDRESS_SPACE_BYTES)
        return kit_fail(MC_ERROR_OUT_OF_MEMORY, "no address space is that large");
    ENTER(context, TO_WORK);
    size_t page_bytes = context->gpu->page_bytes;
    CUdeviceptr address;
    KIT_TRY(CU_FOR(TO_ALLOCATE, MemAddressReserve, &address, size, page_bytes, 0, 0));

    reservation *range = calloc(1, sizeof *range + size / page_bytes * sizeof *range->piece_pages);
    if (!range) {
        cu.MemAddressFree(address, size);
        return kit_fail_host_memory();
    }
    range->base = address;
    range->size = size;
    pthread_mutex_lock(&context->mapping_lock);
    LIST_INSERT_HEAD(&context->reservations, range, link);
    pthread_mutex_unlock(&context->mapping_lock);
    *base = device_pointer(address);
    return MC_OK;
}

static mc_status unmap_piece(const gpu_facts *gpu, reservation *range, CUdeviceptr address)
{
    uint32_t *pages = piece_at(gpu, range, address);
    if (!*pages) return MC_OK;
    CUresult result = cu.MemUnmap(address, *pages * gpu->page_bytes);
    KIT_TRY(driver_status(result, "cuMemUnmap", TO_RELEASE));
    range->stranded |= result != CUDA_SUCCESS;
    *pages = 0;
    return MC_OK;
}

/* Unmaps whichever pieces start in the range. */
static mc_status unmap_locked(mc_context *context, CUdeviceptr start, size_t size)
{
    reservation *range;
    KIT_TRY(find_reservation(context, start, size, &range));
    for (CUdeviceptr address = start; address < start + size; address += context->gpu->page_bytes)
        KIT_TRY(unmap_piece(context->gpu, range, address));
    return MC_OK;
}

static mc_status release_locked(mc_context *context, CUdeviceptr base, size_t size)
{
    reservation *range;
    KIT_TRY(find_reservation(context, base, size, &range));
    KIT_TRY(unmap_locked(context, base, size));
    if (!range->stranded) KIT_TRY(CU_FOR(TO_RELEASE, MemAddressFree, base, size));
    LIST_REMOVE(range, link);
    free(range);
    return MC_OK;
}

mc_status cuda_range_release(mc_context *context, void *base, size_t size)
{
    ENTER(context, TO_RELEASE);
    pthread_mutex_lock(&context->mapping_lock);
    mc_status status = release_locked(context, device_address(base), size);
    pthread_mutex_unlock(&context->mapping_lock);
    return status;
}

/* A failure would tell the kit that all pages are still there. So once the first piece has gone,
 * those that will not go are left for the next mapping there, or for the release. */
mc_status cuda_range_unmap(mc_context *context, void *address, size_t size)
{
    ENTER(context, TO_RELEASE);
    pthread_mutex_lock(&context->mapping_lock);
    mc_status status = unmap_locked(context, device_address(address), context->gpu->page_bytes);
    if (status == MC_OK) KIT_INSIST(unmap_locked(context, device_address(address), size));
    pthread_mutex_unlock(&context->mapping_lock);
    return status;
}

static mc_status map_piece(const gpu_facts *gpu, reservation *range, CUdeviceptr address,
                           size_t size)
{
    CUmemAllocationProp properties = piece_properties(gpu);
    CUmemGenericAllocationHandle memory;
    KIT_TRY(CU(MemCreate, &memory, size, &properties, 0));
    mc_status status = CU(MemMap, address, size, 0, memory, 0);
    if (status == MC_OK) {
        *piece_at(gpu, range, address) = (uint32_t)(size / gpu->page_bytes);
        status = CU(MemRelease, memory);
    }
    /* After either failure the handle is still ours, and this is the last place that knows it. */
    if (status != MC_OK) cu.MemRelease(memory);
    return status;
}

static mc_status grant(const gpu_facts *accessor, CUdeviceptr address, size_t size)
{
    CUmemAccessDesc access = {.location = location_of(accessor),
                              .flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    return CU(MemSetAccess, address, size, &access, 1);
}

/* Leaves the pieces that it did map to the caller, also when it fails. */
static mc_status map_locked(mc_context *context, CUdeviceptr address, size_t size, size_t piece)
{
    reservation *range;
    KIT_TRY(find_reservation(context, address, size, &range));
    KIT_TRY(unmap_locked(context, address, size));
    for (size_t done = 0; done < size; done += piece) {
        size_t length = size - done < piece ? size - done : piece;
        KIT_TRY(map_piece(context->gpu, range, address + done, length));
    }
    KIT_TRY(grant(context->gpu, address, size));
    mapping_peer *peer;
    SLIST_FOREACH(peer, &context->peers, link) KIT_TRY(grant(peer->gpu, address, size));
    return MC_OK;
}

/* Finding out piece by piece that a large range cannot be backed would take seconds, and starve
 * other processes meanwhile. An integrated GPU gets more than it calls free, from the page cache.
 */
static mc_status require_room(mc_context *context, size_t size, size_t piece)
{
    enum { FEW_PIECES = 64 };
    if (size / piece <= FEW_PIECES) return MC_OK;
    uint64_t room = context->gpu->total_bytes;
    if (!context->gpu->integrated) KIT_TRY(cuda_context_free_bytes(context, &room));
    if (size <= room) return MC_OK;
    return kit_fail(MC_ERROR_OUT_OF_MEMORY, "the GPU has no room for %zu bytes", size);
}

mc_status cuda_range_map(mc_context *context, const mc_memory_spec *spec, void *address,
                         size_t size, size_t piece)
{
    if (spec->kind != MC_MEMORY_DEVICE || spec->shareable)
        return kit_fail(MC_ERROR_UNSUPPORTED, "CUDA maps pages of private device memory only");
    ENTER(context, TO_WORK);
    KIT_TRY(require_room(context, size, piece));
    pthread_mutex_lock(&context->mapping_lock);
    mc_status status = map_locked(context, device_address(address), size, piece);
    if (status != MC_OK) unmap_locked(context, device_address(address), size);
    pthread_mutex_unlock(&context->mapping_lock);
    return status;
}

/* One call for each run of neighbouring pieces. */
static mc_status grant_mapped(const gpu_facts *accessor, const reservation *range,
                              size_t page_bytes)
{
    size_t page_count = range->size / page_bytes;
    for (size_t first = 0, end = 0; first < page_count; first = ++end) {
        while (end < page_count && range->piece_pages[end])
            end += range->piece_pages[end];
        if (end > first)
            KIT_TRY(grant(accessor, range->base + first * page_bytes, (end - first) * page_bytes));
    }
    return MC_OK;
}

/* Access that was granted before a failure stays: it does no harm, and a retry grants the rest. */
static mc_status add_peer_locked(mc_context *owner, const gpu_facts *accessor)
{
    mapping_peer *peer;
    SLIST_FOREACH(peer, &owner->peers, link)
    {
        if (peer->gpu == accessor) return MC_OK;
    }
    const reservation *range;
    LIST_FOREACH (range, &owner->reservations, link) {
        KIT_TRY(grant_mapped(accessor, range, owner->gpu->page_bytes));
    }
    peer = malloc(sizeof *peer);
    if (!peer) return kit_fail_host_memory();
    peer->gpu = accessor;
    SLIST_INSERT_HEAD(&owner->peers, peer, link);
    return MC_OK;
}

mc_status mapping_add_peer(mc_context *owner, const gpu_facts *accessor)
{
    ENTER(owner, TO_WORK);
    pthread_mutex_lock(&owner->mapping_lock);
    mc_status status = add_peer_locked(owner, accessor);
    pthread_mutex_unlock(&owner->mapping_lock);
    return status;
}
