#include <mc/kernel.h>

/* Frees and replaces two thirds of the blocks, chosen by the round. Every word of a block holds its
 * length and its owner, so an overlap shows. `faults` counts bad blocks and failed mallocs. */
MC_KERNEL void renew(mc_heap_ref heap, MC_GLOBAL uint64_t *blocks, uint32_t count, uint32_t round,
                     MC_GLOBAL uint32_t *faults)
{
    for (size_t i = mc_global_id(); i < count; i += mc_global_size()) {
        if (blocks[i] && (i + round) % 3 == 0) continue;
        MC_GLOBAL uint64_t *block = (MC_GLOBAL uint64_t *)blocks[i];
        uint64_t length = block ? block[0] >> 32 : 0;
        bool intact = !block || (length && mc_heap_usable_size(heap, block) >= length * 8);
        for (uint64_t word = 0; intact && word < length; word++)
            intact = block[word] == (length << 32 | i);
        mc_heap_free(heap, block);

        uint32_t mixed = ((uint32_t)i * 31 + round) * 0x9e3779b1u;
        length = 1 + (mixed >> 8) % (2u << (mixed >> 4) % 13);
        block = (MC_GLOBAL uint64_t *)mc_heap_malloc(heap, length * 8);
        for (uint64_t word = 0; block && word < length; word++)
            block[word] = length << 32 | i;
        blocks[i] = (uint64_t)block;
        if (!intact || !block) mc_atomic_add(faults, 1);
    }
}
