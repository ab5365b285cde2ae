#include "exhaustion.h"

#include <inttypes.h>
#include <stdio.h>

#include "cache.h"
#include "depot.h"

/* On the stack of a thread that is in an out-of-memory callback. */
typedef struct callback_frame {
    pthread_t thread;
    LIST_ENTRY(callback_frame) link;
} callback_frame;

void exhaustion_forget_other_threads(pool_depot *depot)
{
    callback_frame *own = LIST_FIRST(&depot->callbacks);
    while (own && !pthread_equal(own->thread, pthread_self()))
        own = LIST_NEXT(own, link);
    LIST_INIT(&depot->callbacks);
    if (own) LIST_INSERT_HEAD(&depot->callbacks, own, link);
}

void exhaustion_explain(mc_pool *pool, size_t size)
{
    char cause[256], limit[48] = "no limit", spare[64] = "does not say what it has free";
    snprintf(cause, sizeof cause, "%s", kit_cause());
    if (pool->limit != UINT64_MAX)
        snprintf(limit, sizeof limit, "a limit of %" PRIu64, pool->limit);
    uint64_t free_bytes, blocks = cache_count_live(pool);
    if (kit_backend.context_free_bytes(pool->depot->device->context, &free_bytes) == MC_OK)
        snprintf(spare, sizeof spare, "has %" PRIu64 " free", free_bytes);
    kit_set_cause("out of memory for %zu bytes: the pool has %" PRId64 " live in %" PRIu64
                  " blocks, %" PRIu64 " reserved and %s, and the device %s; %s",
                  size, pool->live_bytes, blocks, pool->reserved_bytes, limit, spare, cause);
}

bool exhaustion_ask_callback(mc_pool *pool, size_t size)
{
    pool_depot *depot = pool->depot;
    mc_out_of_memory_callback *callback = pool->on_out_of_memory;
    void *data = pool->callback_data;
    if (!callback) return false;
    callback_frame frame = {.thread = pthread_self()}, *other;
    LIST_FOREACH (other, &depot->callbacks, link)
        if (pthread_equal(other->thread, frame.thread)) return false;

    char cause[256];
    snprintf(cause, sizeof cause, "%s", kit_cause());
    LIST_INSERT_HEAD(&depot->callbacks, &frame, link);
    depot_unlock(depot);
    bool retry = callback(data, pool, size);
    depot_lock(depot);
    LIST_REMOVE(&frame, link);
    kit_set_cause("%s", cause);
    return retry;
}

mc_status kit_pool_on_out_of_memory(mc_pool *pool, mc_out_of_memory_callback *callback, void *data)
{
    KIT_TRY(kit_finish(depot_enter(pool->depot), "mc_pool_on_out_of_memory"));
    pool->on_out_of_memory = callback;
    pool->callback_data = data;
    depot_unlock(pool->depot);
    return MC_OK;
}
