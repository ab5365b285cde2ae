#include "heap/object.h"

#include <unistd.h>

#include "lock.h"

bool heap_try_enter_locked(mc_heap *heap)
{
    pid_t self = getpid();
    if (heap->entered_by == self) return false;
    heap->entered_by = self;
    return true;
}

void heap_enter(mc_heap *heap)
{
    kit_lock();
    while (!heap_try_enter_locked(heap))
        kit_sleep();
    kit_unlock();
}

void heap_leave_locked(mc_heap *heap)
{
    heap->entered_by = 0;
    kit_wake();
}

void heap_leave(mc_heap *heap)
{
    kit_lock();
    heap_leave_locked(heap);
    kit_unlock();
}

mc_status heap_copy(mc_heap *heap, void *to, const void *from, size_t size)
{
    mc_stream *stream;
    KIT_TRY(kit_service_stream(heap->device, &stream));
    KIT_TRY(kit_backend.stream_copy(stream, to, from, size));
    return KIT_INSIST(kit_backend.stream_sync(stream));
}

mc_status heap_read_header(mc_heap *heap, mc_heap_header *header)
{
    KIT_TRY(heap_copy(heap, header, heap->ref, sizeof *header));
    if (header->layout != MC_HEAP_LAYOUT)
        return kit_fail(MC_ERROR_DEVICE, "the heap is damaged: its header was overwritten");
    if (header->refused_layout)
        return kit_fail(MC_ERROR_UNSUPPORTED,
                        "the heap has layout %#x and refused code that was built for layout %#x; "
                        "rebuild that code against this version's mc/kernel.h",
                        MC_HEAP_LAYOUT, header->refused_layout);
    return MC_OK;
}

void *kit_heap_address(mc_heap *heap)
{
    return heap->ref;
}
