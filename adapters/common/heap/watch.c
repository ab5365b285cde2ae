/* Heaps as kernel arguments, and MC_HEAP_FAIL_WAIT.
 *
 * The heap counts failures, but not whose they were. So every queue that had launches outstanding
 * while the count rose is told. Failures in kernels that the user launched go to the next wait. */
#include <inttypes.h>
#include <stdlib.h>

#include "heap/object.h"
#include "lock.h"

static LIST_HEAD(, mc_heap) watched; /* under kit_lock */
static atomic_uint watched_count;    /* orders nothing: it only spares most waits the lock */

static bool is_watched(const mc_heap *heap)
{
    return heap->options.on_exhaustion == MC_HEAP_FAIL_WAIT;
}

void heap_watch(mc_heap *heap)
{
    if (!is_watched(heap)) return;
    kit_lock();
    LIST_INSERT_HEAD(&watched, heap, watch_link);
    watched_count++;
    kit_unlock();
}

void heap_forget_failures(mc_heap *heap)
{
    kit_lock();
    heap_user *users = heap->users;
    heap->users = NULL;
    heap->failures_seen = 0;
    kit_unlock();
    for (heap_user *next; users; users = next) {
        next = users->next;
        free(users);
    }
}

void heap_unwatch(mc_heap *heap)
{
    if (!is_watched(heap)) return;
    kit_lock();
    LIST_REMOVE(heap, watch_link);
    watched_count--;
    kit_wake();
    kit_unlock();
    heap_forget_failures(heap);
}

/* Under kit_lock. The link to the queue's entry, or the NULL at the end of the list. */
static heap_user **find_user(mc_heap *heap, const mc_queue *queue)
{
    heap_user **link = &heap->users;
    while (*link && (*link)->queue_serial != queue->serial)
        link = &(*link)->next;
    return link;
}

mc_status kit_heap_argument(mc_heap *heap, mc_queue *queue, void **ref)
{
    if (!kit_owns(heap) || heap->device != queue->device)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the heap belongs to another device");
    *ref = heap->ref;
    if (!is_watched(heap)) return MC_OK;

    kit_lock();
    heap_user **link = find_user(heap, queue);
    if (!*link && (*link = malloc(sizeof **link)))
        **link = (heap_user){queue->serial, heap->failures_seen, NULL};
    bool noted = *link != NULL;
    kit_unlock();
    return noted ? MC_OK : kit_fail_host_memory();
}

static mc_status report_failures(mc_heap *heap, const mc_queue *queue)
{
    mc_heap_header header;
    mc_status status = heap_read_header(heap, &header);
    kit_lock();
    heap_user **link = find_user(heap, queue), *user = *link;
    uint64_t before = user ? user->failures_before : heap->failures_seen;
    if (user) *link = user->next;
    if (status == MC_OK) heap->failures_seen = header.failed_mallocs;
    kit_unlock();
    free(user);
    if (status != MC_OK || header.failed_mallocs <= before) return status;
    return kit_fail(MC_ERROR_OUT_OF_MEMORY,
                    "the heap of %zu bytes at %p refused %" PRIu64
                    " of the kernels' mallocs, one of them for %" PRIu32 " bytes%s",
                    heap->options.size, heap->ref, header.failed_mallocs - before,
                    header.failed_size, header.failed_size == UINT32_MAX ? " or more" : "");
}

/* Under kit_lock. While only other queues have launches outstanding, failures are theirs. */
static bool concerns(mc_heap *heap, const mc_queue *queue)
{
    return heap->device == queue->device && (!heap->users || *find_user(heap, queue));
}

mc_status kit_heap_after_wait(mc_queue *queue)
{
    if (!atomic_load_explicit(&watched_count, memory_order_relaxed)) return MC_OK;
    mc_status status = MC_OK;
    kit_lock();
    for (mc_heap *heap = LIST_FIRST(&watched); heap;) {
        if (concerns(heap, queue)) {
            if (!heap_try_enter_locked(heap)) {
                kit_sleep(); /* the heap may be destroyed meanwhile, so start again */
                heap = LIST_FIRST(&watched);
                continue;
            }
            kit_unlock();
            mc_status reported = report_failures(heap, queue);
            if (reported != MC_OK) status = reported;
            kit_lock();
            heap_leave_locked(heap);
        }
        heap = LIST_NEXT(heap, watch_link);
    }
    kit_unlock();
    return status;
}
