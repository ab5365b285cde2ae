/* For the native CPU, whose kernels can call the host: `look` runs while the worker's cache is as
 * the calls before it left it. */
#include <mc/kernel.h>

typedef void look(uint64_t idle);

MC_KERNEL void free_each(mc_heap_ref heap, MC_GLOBAL const uint64_t *blocks, uint32_t count,
                         uint64_t onlooker)
{
    for (uint32_t i = 0; i < count; i++) {
        mc_heap_free(heap, (void *)blocks[i]);
        ((look *)onlooker)(i + 1);
    }
}

MC_KERNEL void use_briefly(mc_heap_ref heap, uint32_t size, uint32_t idle, uint64_t onlooker)
{
    for (uint32_t i = 0; i < 2 * idle; i++) {
        mc_heap_free(heap, mc_heap_malloc(heap, size));
        ((look *)onlooker)(idle);
    }
}

/* Keeps large blocks of mixed lengths until one is refused, with scratch blocks between them. */
MC_KERNEL void keep_some(mc_heap_ref heap)
{
    for (uint32_t random = 1;;) {
        random = random * 747796405u + 2891336453u;
        void *block = mc_heap_malloc(heap, 25000 + (random >> 8) % 40000);
        if (!block) return;
        if (random >> 30) mc_heap_free(heap, block);
    }
}
