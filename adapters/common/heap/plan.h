/* Laying a heap out: what goes where, and how each class is served. */
#ifndef KIT_HEAP_PLAN_H
#define KIT_HEAP_PLAN_H

#include <mc/backend.h>
#include <mc/kernel.h>

typedef struct {
    char *base;            /* the device address of the header: the mc_heap_ref */
    mc_heap_header header; /* as in an empty heap */
    uint64_t end;          /* of the last array, from `base` */
} heap_plan;

/* For `size` bytes at the device address `memory`, from MC_HEAP_MIN_SIZE to MC_HEAP_MAX_SIZE. */
void heap_plan_make(heap_plan *plan, void *memory, size_t size, size_t alignment,
                    const mc_device_description *device);

/* Where an array ends, from `base`. They follow each other in the order of their names. */
static inline uint64_t heap_plan_array_end(const heap_plan *plan, unsigned array)
{
    return array + 1 < MC_HEAP_ARRAYS ? plan->header.arrays[array + 1] : plan->end;
}

static inline char *heap_plan_page(const heap_plan *plan, uint32_t page)
{
    return plan->base + plan->header.first_page + (uint64_t)page * MC_HEAP_PAGE;
}

#endif
