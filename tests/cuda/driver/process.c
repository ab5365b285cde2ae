/* Forks, faults and limits. */
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "beside.h"

BESIDE_SUITE(process);

static bool fails_for_fork(mc_status status)
{
    return status == MC_ERROR_DEVICE && strstr(mc_last_error(), "forked child");
}

Test(process, a_forked_child_fails_clearly_and_the_parent_goes_on)
{
    void *block = device_block(KIB);
    pid_t child = fork();
    if (child == 0) {
        mc_queue *other;
        void *more;
        _exit(!(fails_for_fork(mc_queue_create(device, &other)) &&
                fails_for_fork(mc_memory_alloc(device, MC_MEMORY_DEVICE, KIB, &more)) &&
                fails_for_fork(mc_fill(queue, block, "\1", 1, KIB)) &&
                fails_for_fork(mc_queue_wait(queue))));
    }
    int status;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_assert_eq(status, 0);
    expect_bytes(queue, block, 0, KIB);
}

Test(fault, is_reported_by_every_wait_and_everything_can_still_be_released, .init = open_beside)
{
    mc_program *program;
    mc_event *event;
    void *block;
    OK(mc_program_build(device, SOURCE(MC_KERNEL void stray(uint64_t address) {
                            *(MC_GLOBAL uint32_t *)address = 1;
                        }),
                        NULL, &program));
    OK(mc_event_create(device, &event));
    OK(mc_alloc(queue, KIB, &block));
    OK(MC_LAUNCH(queue, kernel_of(program, "stray"), 1, 1, 64));

    FAILS(mc_queue_wait(queue), MC_ERROR_DEVICE, "CUDA_ERROR_ILLEGAL_ADDRESS");
    FAILS(mc_queue_wait(queue), MC_ERROR_DEVICE, "ordinary host memory");
    FAILS(mc_queue_wait(queue), MC_ERROR_DEVICE, "cannot be used again");
    OK(mc_free(queue, block));
    OK(mc_event_destroy(event));
    cr_assert_eq(mc_queue_destroy(queue), MC_ERROR_DEVICE);
    OK(mc_program_destroy(program));
}
