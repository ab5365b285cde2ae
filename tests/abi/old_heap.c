/* old_heap KERNEL_SOURCE is built against earlier headers, kernel included. That kernel takes turns
 * on one heap with the same source as today's adapter builds it, and each frees the other's blocks.
 * Prints "works", or "refused" if the layout has been raised since. */
#include <err.h>
#include <mc/mc.h>
#include <stdio.h>
#include <string.h>

#include "renew.kernel.h"

#define EXPECT(condition) ((condition) ? (void)0 : errx(1, "%s: %s", #condition, mc_last_error()))
#define CHECK(call) EXPECT((call) == MC_OK)

enum { BLOCKS = 4000, ROUNDS = 12 };

static uint64_t blocks[BLOCKS];
static uint32_t faults;

static void expect_sound(mc_heap *heap)
{
    uint64_t live, bad_frees;
    EXPECT(faults == 0);
    CHECK(mc_heap_check(heap));
    CHECK(mc_heap_get(heap, MC_HEAP_LIVE_BLOCKS, &live));
    CHECK(mc_heap_get(heap, MC_HEAP_BAD_FREES, &bad_frees));
    EXPECT(live == BLOCKS && bad_frees == 0);
}

static void take_turns(mc_device *device, mc_heap *heap, const char *source)
{
    mc_queue *queue;
    mc_program *program;
    mc_kernel *renew_today;
    CHECK(mc_queue_create(device, &queue));
    CHECK(mc_program_build(device, source, NULL, &program));
    CHECK(mc_program_kernel(program, "renew", &renew_today));
    for (uint32_t round = 0; round < ROUNDS; round += 2) {
        renew(mc_heap_address(heap), blocks, BLOCKS, round, &faults);
        expect_sound(heap);
        CHECK(MC_LAUNCH(queue, renew_today, 8, 32, heap, &blocks[0], (uint32_t)BLOCKS, round + 1,
                        &faults));
        CHECK(mc_queue_wait(queue));
        expect_sound(heap);
    }
    CHECK(mc_program_destroy(program));
    CHECK(mc_queue_destroy(queue));
}

static void expect_refusal(mc_heap *heap)
{
    renew(mc_heap_address(heap), blocks, BLOCKS, 0, &faults);
    EXPECT(faults == BLOCKS);
    EXPECT(mc_heap_check(heap) == MC_ERROR_UNSUPPORTED);
    EXPECT(strstr(mc_last_error(), "rebuild that code"));
}

int main(int argc, char **argv)
{
    mc_device *device;
    mc_heap *heap;
    EXPECT(argc == 2);
    CHECK(mc_device_find("native_cpu", 0, &device));
    CHECK(mc_heap_create(device, 64 << 20, &heap));
    uint32_t layout_today = ((mc_heap_ref)mc_heap_address(heap))->layout;
    EXPECT(layout_today >= MC_HEAP_LAYOUT);
    if (layout_today == MC_HEAP_LAYOUT)
        take_turns(device, heap, argv[1]);
    else
        expect_refusal(heap);
    CHECK(mc_heap_destroy(heap));
    puts(layout_today == MC_HEAP_LAYOUT ? "works" : "refused");
    return 0;
}
