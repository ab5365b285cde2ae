/* Frees what another translation unit allocated, which shows that the header keeps no state. */
#include <mc/mc.h>

#include <mc/kernel.h>

void allocate_four(mc_heap_ref heap, void **blocks);

int main(void)
{
    mc_device *cpu;
    mc_heap *heap;
    if (mc_device_find("native_cpu", 0, &cpu) || mc_heap_create(cpu, 1 << 20, &heap)) return 1;
    mc_heap_ref ref = (mc_heap_ref)mc_heap_address(heap);
    uint64_t available = mc_heap_estimate_available(ref, 100), left;

    void *blocks[4];
    allocate_four(ref, blocks);
    for (int i = 0; i < 4; i++) {
        if (mc_heap_usable_size(ref, blocks[i]) < 100) return 2;
        mc_heap_free(ref, blocks[i]);
    }
    if (mc_heap_get(heap, MC_HEAP_LIVE_BLOCKS, &left) || left) return 3;
    if (!available || mc_heap_estimate_available(ref, 100) != available) return 4;
    return mc_heap_destroy(heap) ? 5 : 0;
}
