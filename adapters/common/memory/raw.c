/* Memory straight from the driver. */
#include <inttypes.h>
#include <stdlib.h>

#include "lock.h"
#include "memory/peers.h"
#include "memory/spans.h"

typedef struct {
    kit_span span;
    mc_memory_spec spec;
} allocation;

static kit_span_set allocations;

static mc_status remember(allocation *block)
{
    kit_lock();
    mc_status status = kit_span_add(&allocations, &block->span);
    kit_unlock();
    return status;
}

static mc_status obtain(allocation *block)
{
    kit_span *span = &block->span;
    mc_context *context = span->device->context;
    void *base;
    mc_status status = kit_backend.raw_alloc(context, &block->spec, span->size, &base);
    if (status == MC_ERROR_OUT_OF_MEMORY) {
        kit_device_reclaim(span->device);
        status = kit_backend.raw_alloc(context, &block->spec, span->size, &base);
    }
    KIT_TRY(status);
    span->base = base;
    status = remember(block);
    if (status != MC_OK) kit_backend.raw_free(context, &block->spec, base, span->size);
    return status;
}

static mc_status allocate(mc_device *device, mc_memory_kind kind, size_t size, void **ptr)
{
    KIT_REQUIRE(ptr);
    *ptr = NULL;
    if ((unsigned)kind > MC_MEMORY_SHARED)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "there is no such kind of memory");
    if (size == 0) return MC_OK;
    /* Host and shared memory may exceed the device's; the bound keeps rounding from wrapping. */
    uint64_t largest =
        kind == MC_MEMORY_DEVICE ? kit_device_exact(device)->max_allocation_bytes : PTRDIFF_MAX;
    if (size > largest)
        return kit_fail(MC_ERROR_OUT_OF_MEMORY, "one allocation has at most %" PRIu64 " bytes",
                        largest);

    allocation *block = malloc(sizeof *block);
    if (!block) return kit_fail_host_memory();
    *block = (allocation){{device, NULL, size}, {.kind = kind}};
    mc_status status = obtain(block);
    if (status == MC_OK)
        *ptr = block->span.base;
    else
        free(block);
    return status;
}

mc_status kit_memory_alloc(mc_device *device, mc_memory_kind kind, size_t size, void **ptr)
{
    return kit_finish(allocate(device, kind, size, ptr), "mc_memory_alloc(kind=%d, size=%zu)", kind,
                      size);
}

/* Of several threads that free one block, one gets it here. */
static mc_status claim(mc_device *device, void *ptr, allocation **block)
{
    kit_lock();
    kit_span *span = kit_span_find(&allocations, device, ptr);
    void *base = span ? span->base : NULL;
    if (base == ptr) kit_span_remove(&allocations, span);
    kit_unlock();
    if (!base)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT,
                        "this is no live result of mc_memory_alloc on this device");
    if (base != ptr)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "this lies inside the allocation at %p", base);
    *block = (allocation *)span;
    return MC_OK;
}

static mc_status release(mc_device *device, void *ptr)
{
    if (!ptr) return MC_OK;
    allocation *block;
    KIT_TRY(claim(device, ptr, &block));
    mc_status status = kit_wait_for_memory_users(device);
    if (status == MC_OK)
        status = kit_backend.raw_free(device->context, &block->spec, ptr, block->span.size);
    if (status == MC_OK || remember(block) != MC_OK) free(block);
    return status;
}

mc_status kit_memory_free(mc_device *device, void *ptr)
{
    return kit_finish(release(device, ptr), "mc_memory_free(%p)", ptr);
}
