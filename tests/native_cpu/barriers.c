#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "helpers.h"

static const char source[] = SOURCE(
    MC_COLD_FUNCTION uint32_t from_next(MC_LOCAL uint32_t * tile, uint32_t value) {
        tile[mc_local_id()] = value;
        mc_barrier();
        value = tile[(mc_local_id() + 1) % mc_group_size()];
        mc_barrier();
        return value;
    }

    MC_KERNEL void rotate(MC_GLOBAL double *out, uint32_t steps) {
        MC_LOCAL_STORAGE uint32_t tile[1024];
        uint32_t value = (uint32_t)mc_global_id();
        double own = mc_local_id() * 0x1p-12;
        for (uint32_t i = 0; i < steps; i++)
            value = from_next(tile, value);
        out[mc_global_id()] = value + own;
    }

    MC_KERNEL void mirror_some(MC_GLOBAL uint32_t *out) {
        MC_LOCAL_STORAGE uint32_t tile[8];
        if (mc_group_id() % 3 == 0) return;
        tile[mc_local_id()] = (uint32_t)mc_global_id();
        mc_barrier();
        out[mc_global_id()] = tile[7 - mc_local_id()];
    }

    MC_KERNEL void leave(MC_GLOBAL uint32_t *arrivals, MC_GLOBAL uint32_t *seen) {
        uint32_t rounds = (mc_local_id() + mc_group_id()) % 4;
        for (uint32_t i = 0; i < rounds; i++) {
            arrivals[mc_group_id() * 4 + i]++;
            mc_barrier();
            seen[mc_global_id()] += arrivals[mc_group_id() * 4 + i];
        }
    }

    MC_COLD_FUNCTION uint32_t descend(uint32_t kibibytes) {
        volatile uint8_t *frame = (volatile uint8_t *)__builtin_alloca(1024 + kibibytes % 2);
        frame[0] = 1;
        return kibibytes ? descend(kibibytes - 1) + frame[0] : 0;
    }

    MC_KERNEL void deep(MC_GLOBAL uint32_t *out, uint32_t kibibytes) {
        mc_barrier();
        if (mc_local_id() == mc_group_size() - 1) *out = descend(kibibytes);
    });

static mc_program *program;

static void open_program(void)
{
    open_device();
    program = build(source, NULL);
}

TestSuite(barriers, .init = open_program, .fini = close_device);

static bool rotates(size_t size)
{
    enum { GROUPS = 5, STEPS = 3 };
    double out[GROUPS * 1024];
    if (MC_LAUNCH(queue, kernel_of(program, "rotate"), GROUPS, size, out, STEPS) != MC_OK)
        return false;
    for (size_t i = 0; i < GROUPS * size; i++) {
        size_t origin = i - i % size + (i + STEPS) % size;
        if (out[i] != (double)origin + (double)(i % size) * 0x1p-12) return false;
    }
    return true;
}

Test(barriers, in_a_helper_keep_each_items_own_values)
{
    const size_t sizes[] = {1, 2, 33, 1024, 7, 256};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        cr_assert(rotates(sizes[i]), "groups of %zu", sizes[i]);
}

Test(barriers, items_that_return_early_hold_nobody_up)
{
    enum { GROUPS = 2000, SIZE = 16 };
    uint32_t arrivals[GROUPS * 4] = {0}, seen[GROUPS * SIZE] = {0};
    OK(MC_LAUNCH(queue, kernel_of(program, "leave"), GROUPS, SIZE, arrivals, seen));
    const uint32_t after_rounds[] = {0, 12, 12 + 8, 12 + 8 + 4};
    for (size_t i = 0; i < (size_t)GROUPS * SIZE; i++)
        cr_assert_eq(seen[i], after_rounds[(i + i / SIZE) % 4], "item %zu", i);
}

Test(barriers, a_group_has_its_local_storage_until_all_its_items_end)
{
    enum { GROUPS = 3000, SIZE = 8 };
    static uint32_t out[GROUPS * SIZE];
    OK(MC_LAUNCH(queue, kernel_of(program, "mirror_some"), GROUPS, SIZE, out));
    for (uint32_t i = 0; i < GROUPS * SIZE; i++)
        if (out[i] != (i / SIZE % 3 ? i ^ 7 : 0)) cr_assert_fail("item %u has %u", i, out[i]);
}

static bool descends(uint32_t kibibytes)
{
    uint32_t depth = 0;
    return MC_LAUNCH(queue, kernel_of(program, "deep"), 1, 8, &depth, kibibytes) == MC_OK &&
           depth == kibibytes;
}

static void exit_with_42(int signal)
{
    (void)signal;
    _exit(42);
}

static bool overflow(void)
{
    static char handler_stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = exit_with_42, .sa_flags = SA_ONSTACK},
              NULL);
    return descends(500);
}

Test(barriers, an_overflow_faults_before_it_reaches_another_items_stack)
{
    cr_assert(descends(180));
    cr_assert_eq(in_child(overflow), 42 << 8);
}

static bool fails_cleanly_without_room_for_stacks(void)
{
    struct rlimit before;
    getrlimit(RLIMIT_AS, &before);
    double untouched = -1;
    mc_kernel *kernel = kernel_of(program, "rotate");
    if (!rotates(2)) return false;
    setrlimit(RLIMIT_AS, &(struct rlimit){address_space_bytes() + 64 * MIB, before.rlim_max});
    mc_status status = MC_LAUNCH(queue, kernel, 2, 1024, &untouched, 1);
    setrlimit(RLIMIT_AS, &before);
    return status == MC_ERROR_OUT_OF_MEMORY && untouched == -1 && rotates(1024);
}

Test(barriers, a_launch_without_room_for_stacks_runs_nothing)
{
    cr_assert_eq(in_child(fails_cleanly_without_room_for_stacks), 0);
}

static void *launch_once(void *kernel)
{
    uint32_t depth = 0;
    return MC_LAUNCH(queue, (mc_kernel *)kernel, 1, 256, &depth, 1) == MC_OK ? kernel : NULL;
}

Test(barriers, a_threads_stacks_end_with_it)
{
    size_t after_first = 0;
    for (int i = 0; i < 10; i++) {
        pthread_t thread;
        void *result;
        cr_assert_eq(pthread_create(&thread, NULL, launch_once, kernel_of(program, "deep")), 0);
        cr_assert(pthread_join(thread, &result) == 0 && result);
        if (i == 0) after_first = address_space_bytes();
    }
    cr_assert_lt(address_space_bytes(), after_first + 128 * MIB);
}
