#include "heap/memory.h"

#include <sys/param.h>

static const mc_memory_spec device_memory = {.kind = MC_MEMORY_DEVICE};

static size_t whole_pages(const mc_heap *heap, size_t size)
{
    return roundup(size, heap->device->description.page_bytes);
}

static mc_status ask_driver(mc_heap *heap, size_t size)
{
    mc_context *context = heap->device->context;
    if (!heap->options.max_size)
        return kit_backend.raw_alloc(context, &device_memory, size, &heap->memory);
    size_t more = whole_pages(heap, size) - heap->mapped;
    KIT_TRY(kit_backend.range_map(context, &device_memory, (char *)heap->memory + heap->mapped,
                                  more, more));
    heap->mapped += more;
    return MC_OK;
}

static mc_status obtain(mc_heap *heap, size_t size)
{
    mc_status status = ask_driver(heap, size);
    if (status != MC_ERROR_OUT_OF_MEMORY) return status;
    kit_device_reclaim(heap->device);
    return ask_driver(heap, size);
}

mc_status heap_memory_extend(mc_heap *heap, size_t size)
{
    return size <= heap->mapped ? MC_OK : obtain(heap, size);
}

mc_status heap_memory_obtain(mc_heap *heap)
{
    const mc_heap_options *options = &heap->options;
    heap->memory = options->memory;
    if (options->memory) return kit_device_wait(heap->device);
    if (!options->max_size) return obtain(heap, options->size);

    KIT_TRY(kit_backend.range_reserve(heap->device->context, whole_pages(heap, options->max_size),
                                      &heap->memory));
    mc_status status = obtain(heap, options->size);
    if (status != MC_OK) heap_memory_return(heap);
    return status;
}

mc_status heap_memory_return(mc_heap *heap)
{
    const mc_heap_options *options = &heap->options;
    mc_context *context = heap->device->context;
    if (options->memory) return MC_OK;
    if (!options->max_size)
        return KIT_INSIST(
            kit_backend.raw_free(context, &device_memory, heap->memory, options->size));
    if (heap->mapped)
        KIT_TRY(KIT_INSIST(kit_backend.range_unmap(context, heap->memory, heap->mapped)));
    size_t reserved = whole_pages(heap, options->max_size);
    return KIT_INSIST(kit_backend.range_release(context, heap->memory, reserved));
}
