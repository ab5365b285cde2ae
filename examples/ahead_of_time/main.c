/* A kernel, a custom order and a built-in sum, on a machine that has no compiler. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include "operators.h"
#include "row_kernels.image.h"

#define CHECK(call) ((call) == MC_OK ? (void)0 : errx(1, "%s", mc_last_error()))

enum { GROUPS = 10, GROUP_SIZE = 60, ROWS = GROUPS * GROUP_SIZE };

int main(void)
{
    mc_device *device;
    mc_program *program;
    mc_kernel *make_rows;
    CHECK(mc_device_default(&device));
    CHECK(mc_program_load(device, row_kernels, row_kernels_size, &program));
    CHECK(mc_program_kernel(program, "make_rows", &make_rows));

    mc_queue *queue;
    mc_heap *heap;
    void *lengths, *sum;
    CHECK(mc_queue_create(device, &queue));
    CHECK(mc_heap_create(device, 16 << 20, &heap));
    CHECK(mc_alloc(queue, ROWS * sizeof(uint32_t), &lengths));
    CHECK(mc_alloc(queue, sizeof(uint32_t), &sum));

    uint32_t longest, items;
    CHECK(MC_LAUNCH(queue, make_rows, GROUPS, GROUP_SIZE, heap, lengths));
    CHECK(mc_sort(queue, longest_first(), lengths, ROWS));
    CHECK(mc_reduce(queue, mc_sum(MC_U32), lengths, ROWS, sum));
    CHECK(mc_copy(queue, &longest, lengths, sizeof longest));
    CHECK(mc_copy(queue, &items, sum, sizeof items));
    printf("%" PRIu32 " items in rows of up to %" PRIu32 "\n", items, longest);

    CHECK(mc_free(queue, lengths));
    CHECK(mc_free(queue, sum));
    CHECK(mc_heap_destroy(heap));
    CHECK(mc_program_destroy(program));
    CHECK(mc_queue_destroy(queue));
    return 0;
}
