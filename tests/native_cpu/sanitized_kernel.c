/* ThreadSanitizer has room for 65,536 frames of a thread, so none may be left on a fibre. */
#include "bench.h"

static const char source[] = "#include <mc/kernel.h>\n"
                             "MC_KERNEL void count(MC_GLOBAL int *total)\n"
                             "{\n"
                             "    mc_barrier();\n"
                             "    ++*total;\n"
                             "}\n";

int main(void)
{
    enum { LAUNCHES = 200, ITEMS = 1024 };
    mc_device *device;
    mc_queue *queue;
    mc_program *program;
    mc_kernel *count;
    BENCH_OK(mc_device_default(&device));
    BENCH_OK(mc_queue_create(device, &queue));
    BENCH_OK(mc_program_build(device, source, "-O1 -fsanitize=thread", &program));
    BENCH_OK(mc_program_kernel(program, "count", &count));
    int total = 0;
    for (int i = 0; i < LAUNCHES; i++)
        BENCH_OK(MC_LAUNCH(queue, count, 1, ITEMS, &total));
    BENCH_CHECK(total == LAUNCHES * ITEMS);
    BENCH_OK(mc_program_destroy(program));
    BENCH_OK(mc_queue_destroy(queue));
}
