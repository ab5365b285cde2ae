/* Address ranges that users reserve and map themselves. */
#include <stdlib.h>
#include <string.h>

#include "lock.h"
#include "memory/peers.h"
#include "memory/spans.h"

/* A page is CHANGING while one thread has the driver map or unmap it, with no lock held. */
typedef enum { UNMAPPED, MAPPED, CHANGING } page_state;

/* Under kit_lock. It cannot be released while pages_in_use > 0. */
typedef struct {
    kit_span span;
    size_t pages_in_use; /* those that are not UNMAPPED */
    uint8_t states[];
} reservation;

typedef struct {
    reservation *owner;
    size_t first;
    size_t count;
} page_run;

static kit_span_set reservations;

static mc_status check_pages(mc_device *device, const void *address, size_t size)
{
    size_t page = device->description.page_bytes;
    if (page == 0) return kit_fail(MC_ERROR_UNSUPPORTED, "the device cannot map pages");
    if (((uintptr_t)address | size) % page != 0)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT,
                        "addresses and sizes must be multiples of the page size, %zu", page);
    return MC_OK;
}

static mc_status remember(reservation *range)
{
    kit_lock();
    mc_status status = kit_span_add(&reservations, &range->span);
    kit_unlock();
    if (status != MC_OK) free(range);
    return status;
}

static mc_status track(kit_span span)
{
    reservation *range = calloc(1, sizeof *range + span.size / span.device->description.page_bytes);
    if (!range) return kit_fail_host_memory();
    range->span = span;
    return remember(range);
}

static mc_status reserve(mc_device *device, size_t size, void **base)
{
    KIT_REQUIRE(base);
    *base = NULL;
    KIT_TRY(check_pages(device, NULL, size));
    if (size == 0) return MC_OK;
    if (size > PTRDIFF_MAX)
        return kit_fail(MC_ERROR_OUT_OF_MEMORY, "there are not that many addresses");

    void *reserved;
    KIT_TRY(kit_backend.range_reserve(device->context, size, &reserved));
    mc_status status = track((kit_span){device, reserved, size});
    if (status == MC_OK)
        *base = reserved;
    else
        kit_backend.range_release(device->context, reserved, size);
    return status;
}

mc_status kit_address_reserve(mc_device *device, size_t size, void **base)
{
    return kit_finish(reserve(device, size, base), "mc_address_reserve(size=%zu)", size);
}

/* Under kit_lock. Marks the pages as CHANGING, if all are in the state `expected`. */
static mc_status claim_pages(kit_span pages, page_state expected, page_run *run)
{
    reservation *range = (reservation *)kit_span_find(&reservations, pages.device, pages.base);
    size_t offset = range ? (size_t)(pages.base - range->span.base) : 0;
    if (!range || pages.size > range->span.size - offset)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT,
                        "the pages are not within one reservation of this device");

    size_t page = pages.device->description.page_bytes;
    *run = (page_run){range, offset / page, pages.size / page};
    for (size_t i = 0; i < run->count; i++)
        if (range->states[run->first + i] != expected)
            return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the page at %p is %s mapped",
                            (void *)(pages.base + i * page),
                            expected == MAPPED ? "not" : "already");
    memset(range->states + run->first, CHANGING, run->count);
    if (expected == UNMAPPED) range->pages_in_use += run->count;
    return MC_OK;
}

static void settle_pages(const page_run *run, page_state state)
{
    kit_lock();
    memset(run->owner->states + run->first, (int)state, run->count);
    if (state == UNMAPPED) run->owner->pages_in_use -= run->count;
    kit_unlock();
}

/* Each page is a piece of its own, so that any of them can be unmapped later. */
static mc_status map(kit_span pages)
{
    static const mc_memory_spec spec = {.kind = MC_MEMORY_DEVICE};
    mc_context *context = pages.device->context;
    size_t page = pages.device->description.page_bytes;
    mc_status status = kit_backend.range_map(context, &spec, pages.base, pages.size, page);
    if (status != MC_ERROR_OUT_OF_MEMORY) return status;
    kit_device_reclaim(pages.device);
    return kit_backend.range_map(context, &spec, pages.base, pages.size, page);
}

static mc_status unmap(kit_span pages)
{
    KIT_TRY(kit_wait_for_memory_users(pages.device));
    return kit_backend.range_unmap(pages.device->context, pages.base, pages.size);
}

static mc_status change_pages(kit_span pages, page_state before, page_state after)
{
    KIT_TRY(check_pages(pages.device, pages.base, pages.size));
    if (pages.size == 0) return MC_OK;
    page_run run;
    kit_lock();
    mc_status status = claim_pages(pages, before, &run);
    kit_unlock();
    KIT_TRY(status);
    status = after == MAPPED ? map(pages) : unmap(pages);
    settle_pages(&run, status == MC_OK ? after : before);
    return status;
}

mc_status kit_address_map(mc_device *device, void *address, size_t size)
{
    return kit_finish(change_pages((kit_span){device, address, size}, UNMAPPED, MAPPED),
                      "mc_address_map(%p, size=%zu)", address, size);
}

mc_status kit_address_unmap(mc_device *device, void *address, size_t size)
{
    return kit_finish(change_pages((kit_span){device, address, size}, MAPPED, UNMAPPED),
                      "mc_address_unmap(%p, size=%zu)", address, size);
}

/* Under kit_lock. */
static mc_status claim_reservation(mc_device *device, void *base, reservation **claimed)
{
    reservation *range = (reservation *)kit_span_find(&reservations, device, base);
    if (!range || range->span.base != base)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT,
                        "this is no live result of mc_address_reserve on this device");
    if (range->pages_in_use)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "%zu of its pages are still mapped",
                        range->pages_in_use);
    kit_span_remove(&reservations, &range->span);
    *claimed = range;
    return MC_OK;
}

static mc_status release(mc_device *device, void *base)
{
    if (!base) return MC_OK;
    reservation *range;
    kit_lock();
    mc_status status = claim_reservation(device, base, &range);
    kit_unlock();
    KIT_TRY(status);
    status = kit_backend.range_release(device->context, base, range->span.size);
    if (status == MC_OK)
        free(range);
    else
        remember(range);
    return status;
}

mc_status kit_address_release(mc_device *device, void *base)
{
    return kit_finish(release(device, base), "mc_address_release(%p)", base);
}
