/* The kernels of the schedule and thread tests, built at run time. */
#include "traffic_steps.h"

/* Neighbouring items pick either heap, anew in each round. Each heap has its post. */
MC_KERNEL void mingle(mc_heap_ref first, mc_heap_ref second, traffic_post *posts,
                      const traffic_plan *plan)
{
    uint32_t state = first_state(plan->seed);
    for (uint32_t round = 0; round < plan->rounds; round++) {
        uint32_t which = first == second ? 0 : draw(&state, 2);
        take_a_turn(which ? second : first, &posts[which], plan, &state);
    }
}

/* Items whose numbers are equal modulo `count` all free the block of one mailbox. */
MC_KERNEL void free_together(mc_heap_ref heap, const traffic_post *post, uint32_t count)
{
    mc_heap_free(heap, block_named(heap, post->mailboxes[mc_global_id() % count]));
}

/* All items malloc until one of them is refused. */
MC_KERNEL void exhaust(mc_heap_ref heap, uint32_t least, uint32_t doublings, traffic_haul *haul)
{
    uint32_t state = first_state(least), served = 0;
    while (!mc_atomic_load(&haul->refused_size)) {
        uint32_t size = draw_size(&state, least, doublings);
        if (mc_heap_malloc(heap, size))
            served++;
        else
            mc_atomic_cas(&haul->refused_size, 0, size);
    }
    mc_atomic_add(&haul->served, served);
}

/* The items ask for `total` blocks between them. Each then swaps its last for a new one, again and
 * again while it gets one. */
MC_KERNEL void demand(mc_heap_ref heap, uint32_t size, uint32_t total, uint32_t swaps)
{
    void *block = NULL;
    for (size_t i = mc_global_id(); i < total; i += mc_global_size())
        block = mc_heap_malloc(heap, size);
    for (uint32_t i = 0; block && i < swaps; i++) {
        mc_heap_free(heap, block);
        block = mc_heap_malloc(heap, size);
    }
}
