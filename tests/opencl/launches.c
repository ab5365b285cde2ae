/* Launches on drivers that behave as those of GPUs do. */
#include <pthread.h>
#include <unistd.h>

#include "common.h"

SUITE(launches);

Test(launches, a_kernel_s_limit_explains_a_refusal_and_causes_none)
{
    driver.kernel_group_size = 1;
    mc_kernel *add = build_add();
    void *sum = device_block(4);
    OK(MC_LAUNCH(queue, add, 1, 2, sum, 1));
    cr_assert_eq(word_at(sum), 2);
    driver.launch_failure = CL_OUT_OF_RESOURCES;
    FAILS(MC_LAUNCH(queue, add, 1, 2, sum, 1), MC_ERROR_INVALID_ARGUMENT, "at most 1");
    FAILS(MC_LAUNCH(queue, add, 1, 1, sum, 1), MC_ERROR_OUT_OF_MEMORY, "CL_OUT_OF_RESOURCES");
}

Test(launches, a_failed_flush_does_not_fail_work_that_will_run)
{
    mc_kernel *add = build_add();
    void *sum = device_block(4);
    driver.flush_failure = CL_OUT_OF_HOST_MEMORY;
    OK(MC_LAUNCH(queue, add, 1, 1, sum, 3));
    cr_assert_not(driver.has_unflushed_work);
    cr_assert_eq(word_at(sum), 3);
}

Test(launches, a_refusal_after_a_fault_is_the_device_s_fault)
{
    void *native;
    mc_kernel *add = build_add();
    OK(mc_queue_native(queue, &native));
    driver.aborts_kernels = true;
    OK(MC_LAUNCH(queue, add, 1, 1, NULL, 0));
    CL(clFinish(native));
    driver.launch_failure = CL_OUT_OF_RESOURCES;
    FAILS(MC_LAUNCH(queue, add, 1, 1, NULL, 0), MC_ERROR_DEVICE, "queued work failed");
}

Test(launches, a_queue_that_the_driver_has_given_up_is_the_device_s_fault)
{
    void *block = device_block(4);
    driver.fill_failure = CL_INVALID_COMMAND_QUEUE;
    FAILS(mc_fill(queue, block, "", 1, 4), MC_ERROR_DEVICE, "CL_INVALID_COMMAND_QUEUE");
}

Test(launches, an_event_after_an_aborted_kernel_reports_it)
{
    mc_event *event;
    mc_kernel *add = build_add();
    OK(mc_event_create(device, &event));
    driver.aborts_kernels = true;
    OK(MC_LAUNCH(queue, add, 1, 1, NULL, 0));
    OK(mc_event_record(event, queue));
    FAILS(mc_event_wait(event), MC_ERROR_DEVICE, "CL_OUT_OF_RESOURCES");
    OK(mc_event_destroy(event));
}

/* The delay only gives a free that does not wait its chance to show. */
static void *open_gate_later(void *gate)
{
    usleep(50000);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    return NULL;
}

Test(gpu_launches, memory_outlives_every_kernel_that_was_told_of_it, .fini = close_device)
{
    POSE(CL_DEVICE_TYPE, cl_device_type, CL_DEVICE_TYPE_GPU);
    open_device();
    mc_pool *pool;
    mc_queue *held;
    void *block, *context, *native;
    mc_kernel *add = build_add();
    OK(mc_pool_create(device, MC_MEMORY_DEVICE, &pool));
    OK(mc_pool_alloc(pool, queue, MIB, 0, &block));
    OK(mc_free(queue, block));
    OK(mc_queue_wait(queue));

    OK(mc_queue_create(device, &held));
    OK(mc_device_native(device, &context, NULL));
    OK(mc_queue_native(held, &native));
    cl_event gate = clCreateUserEvent(context, NULL);
    CL(clEnqueueBarrierWithWaitList(native, 1, &gate, NULL));
    OK(MC_LAUNCH(held, add, 1, 1, NULL, 0));
    pthread_t opener;
    cr_assert_eq(pthread_create(&opener, NULL, open_gate_later, gate), 0);
    OK(mc_pool_trim(pool, 0));
    cr_assert_eq(driver.live_allocations, 0);
    cr_assert_not(driver.freed_under_kernel);
    pthread_join(opener, NULL);
    CL(clReleaseEvent(gate));
    OK(mc_queue_destroy(held));
    OK(mc_pool_destroy(pool));
}
