#include <err.h>
#include <mc/mc.h>
#include <stdio.h>

#define CHECK(call) ((call) == MC_OK ? (void)0 : errx(1, "%s", mc_last_error()))

static const char source[] =
    "#include <mc/kernel.h>\n"
    "MC_KERNEL void grow(mc_heap_ref heap) {\n"
    "    size_t count = 1 + mc_global_id() % 100;\n"
    "    MC_GLOBAL int *row = (MC_GLOBAL int *)mc_heap_malloc(heap, count * sizeof *row);\n"
    "    if (row) row[count - 1] = 42;\n"
    "}\n";

int main(void)
{
    mc_device *device;
    mc_queue *queue;
    mc_heap *heap;
    mc_program *program;
    mc_kernel *grow;
    uint64_t blocks;
    CHECK(mc_device_default(&device));
    CHECK(mc_queue_create(device, &queue));
    CHECK(mc_heap_create(device, 16 << 20, &heap));
    CHECK(mc_program_build(device, source, NULL, &program));
    CHECK(mc_program_kernel(program, "grow", &grow));
    CHECK(MC_LAUNCH(queue, grow, 100, 64, heap)); /* 100 groups of 64 work-items */
    CHECK(mc_heap_get(heap, MC_HEAP_LIVE_BLOCKS, &blocks));
    printf("%zu blocks allocated on %s\n", (size_t)blocks, mc_device_name(device));
    CHECK(mc_program_destroy(program));
    CHECK(mc_heap_destroy(heap));
    CHECK(mc_queue_destroy(queue));
    return blocks == 6400 ? 0 : 1;
}
