#include "memory/spans.h"

#include <search.h>

/* Spans that overlap are equal, so a span of one byte finds the one around it. */
static int compare(const void *first, const void *second)
{
    const kit_span *left = first;
    const kit_span *right = second;
    if (left->device != right->device)
        return (uintptr_t)left->device < (uintptr_t)right->device ? -1 : 1;
    uintptr_t left_base = (uintptr_t)left->base;
    uintptr_t right_base = (uintptr_t)right->base;
    if (left_base < right_base) return right_base - left_base < left->size ? 0 : -1;
    return left_base - right_base < right->size ? 0 : 1;
}

mc_status kit_span_add(kit_span_set *set, kit_span *span)
{
    return tsearch(span, &set->root, compare) ? MC_OK : kit_fail_host_memory();
}

void kit_span_remove(kit_span_set *set, const kit_span *span)
{
    tdelete(span, &set->root, compare);
}

kit_span *kit_span_find(const kit_span_set *set, mc_device *device, void *address)
{
    const kit_span byte = {device, address, 1};
    kit_span **found = tfind(&byte, &set->root, compare);
    return found ? *found : NULL;
}
