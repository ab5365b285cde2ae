/* Rules of the OpenCL specification that a CPU driver does not enforce. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common.h"

SUITE(specification);

Test(specification, only_memory_that_the_host_touches_is_fine_grained)
{
    for (mc_memory_kind kind = MC_MEMORY_DEVICE; kind <= MC_MEMORY_SHARED; kind++) {
        void *block;
        OK(mc_memory_alloc(device, kind, 1000, &block));
        bool fine = driver.last_allocation_flags & CL_MEM_SVM_FINE_GRAIN_BUFFER;
        cr_assert_eq(fine, kind != MC_MEMORY_DEVICE);
        cr_assert_eq((uintptr_t)block % 256, 0);
        OK(mc_memory_free(device, block));
    }
}

static void launch_knowing_all_memory(mc_kernel *add)
{
    OK(MC_LAUNCH(queue, add, 1, 1, NULL, 0));
    cr_assert_eq(driver.undeclared_allocations, 0);
    cr_assert_eq(driver.stale_declarations, 0);
}

Test(specification, kernels_are_told_of_every_allocation_once_per_change)
{
    enum { COUNT = 100 };
    mc_kernel *add = build_add();
    void *blocks[COUNT];
    for (int i = 0; i < COUNT; i++)
        OK(mc_memory_alloc(device, (mc_memory_kind)(i % 3), 100 + 1000 * (i % 7), &blocks[i]));
    for (int i = 0; i < 10; i++)
        launch_knowing_all_memory(add);
    cr_assert_eq(driver.memory_lists_set, 1);

    for (int i = 0; i < COUNT; i++) {
        OK(mc_memory_free(device, blocks[i * 37 % COUNT]));
        launch_knowing_all_memory(add);
    }
    cr_assert_eq(driver.live_allocations, 0);
}

Test(specification, queued_work_is_flushed)
{
    mc_event *event;
    void *block = device_block(4);
    cr_assert_not(driver.has_unflushed_work);
    OK(MC_LAUNCH(queue, build_add(), 1, 1, block, 1));
    cr_assert_not(driver.has_unflushed_work);
    OK(mc_event_create(device, &event));
    OK(mc_event_record(event, queue));
    cr_assert_not(driver.has_unflushed_work);
    OK(mc_event_destroy(event));
}

enum { THREADS = 4, LAUNCHES = 500 };

typedef struct {
    mc_kernel *add;
    void *sum;
    uint32_t amount;
} adder;

static void *add_repeatedly(void *data)
{
    const adder *job = data;
    for (int i = 0; i < LAUNCHES; i++)
        OK(MC_LAUNCH(queue, job->add, 1, 1, job->sum, job->amount));
    return NULL;
}

Test(specification, threads_that_share_a_kernel_keep_their_own_arguments)
{
    mc_kernel *add = build_add();
    pthread_t threads[THREADS];
    adder jobs[THREADS];
    for (uint32_t i = 0; i < THREADS; i++)
        jobs[i] = (adder){add, device_block(4), 1 + 1000 * i};
    for (int i = 0; i < THREADS; i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, add_repeatedly, &jobs[i]), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++)
        cr_assert_eq(word_at(jobs[i].sum), LAUNCHES * jobs[i].amount);
}

Test(specification, prefetch_migrates_shared_memory_only)
{
    char *shared;
    OK(mc_memory_alloc(device, MC_MEMORY_SHARED, KIB, (void **)&shared));
    OK(mc_prefetch(queue, device_block(KIB), KIB, MC_TO_HOST));
    cr_assert_eq(driver.migrations, 0);
    OK(mc_prefetch(queue, shared + 100, 200, MC_TO_HOST));
    cr_assert_eq(driver.last_migration_flags, CL_MIGRATE_MEM_OBJECT_HOST);
    OK(mc_prefetch(queue, shared, KIB, MC_TO_DEVICE));
    cr_assert_eq(driver.last_migration_flags, 0);
    cr_assert_eq(driver.migrations, 2);
    OK(mc_memory_free(device, shared));
}

Test(specification, a_fill_of_ordinary_memory_is_refused)
{
    char ordinary[8] = "intact";
    FAILS(mc_fill(queue, ordinary, "x", 1, sizeof ordinary), MC_ERROR_INVALID_ARGUMENT,
          "not in this device's memory");
    cr_assert_str_eq(ordinary, "intact");
}

Test(specification, a_fault_that_only_the_event_shows_fails_the_wait)
{
    mc_kernel *add = build_add();
    driver.aborts_kernels = true;
    OK(MC_LAUNCH(queue, add, 1, 1, NULL, 0));
    FAILS(mc_queue_wait(queue), MC_ERROR_DEVICE, "CL_OUT_OF_RESOURCES");
    driver.aborts_kernels = false;
    FAILS(MC_LAUNCH(queue, add, 1, 1, NULL, 0), MC_ERROR_DEVICE, "queued work failed");
}

Test(specification, a_failed_wait_is_the_device_s_fault_unless_the_host_lacked_memory)
{
    driver.finish_failure = CL_OUT_OF_HOST_MEMORY;
    FAILS(mc_queue_wait(queue), MC_ERROR_OUT_OF_MEMORY, "CL_OUT_OF_HOST_MEMORY");
    driver.finish_failure = CL_SUCCESS;
    OK(mc_queue_wait(queue));
    driver.finish_failure = CL_INVALID_COMMAND_QUEUE;
    FAILS(mc_queue_wait(queue), MC_ERROR_DEVICE, "CL_INVALID_COMMAND_QUEUE");
    driver.finish_failure = CL_SUCCESS;
    FAILS(mc_queue_wait(queue), MC_ERROR_DEVICE, "CL_INVALID_COMMAND_QUEUE");
}

static bool refused_in_child(mc_status status)
{
    return status == MC_ERROR_DEVICE && strstr(mc_last_error(), "forked child");
}

Test(specification, a_forked_child_is_refused_and_the_parent_goes_on)
{
    mc_kernel *add = build_add();
    void *sum = device_block(4), *block;
    mc_event *event;
    OK(mc_event_create(device, &event));
    OK(MC_LAUNCH(queue, add, 1, 1, sum, 7));
    pid_t child = fork();
    if (child == 0) {
        mc_queue *another;
        alarm(20);
        _exit(!(refused_in_child(mc_queue_wait(queue)) &&
                refused_in_child(MC_LAUNCH(queue, add, 1, 1, sum, 1)) &&
                refused_in_child(mc_copy(queue, &block, sum, 4)) &&
                refused_in_child(mc_queue_create(device, &another)) &&
                refused_in_child(mc_memory_alloc(device, MC_MEMORY_DEVICE, 4, &block)) &&
                refused_in_child(mc_event_destroy(event)) &&
                refused_in_child(mc_queue_destroy(queue))));
    }
    int ending;
    cr_assert_eq(waitpid(child, &ending, 0), child);
    cr_assert_eq(ending, 0);
    OK(mc_event_destroy(event));
    cr_assert_eq(word_at(sum), 7);
}
