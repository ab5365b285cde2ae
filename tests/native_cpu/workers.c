#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "helpers.h"

/* Spinning on another group is no way to write a kernel, but it shows what runs side by side. */
static const char source[] =
    "#include <signal.h>\n#include <sched.h>\n#include <unistd.h>\n" SOURCE(
        MC_KERNEL void count(MC_GLOBAL uint32_t *visits) { visits[mc_global_id()]++; }

        MC_FUNCTION void gather(MC_GLOBAL uint32_t *arrived) {
            mc_atomic_add(arrived, 1);
            while (mc_atomic_load(arrived) < mc_group_count())
                sched_yield();
        }

        MC_KERNEL void report(MC_GLOBAL uint32_t *arrived, MC_GLOBAL uint32_t *blocks_signals,
                              int32_t caller) {
            sigset_t mask;
            gather(arrived);
            sigprocmask(SIG_BLOCK, NULL, &mask);
            mc_atomic_add(&blocks_signals[gettid() != caller],
                          sigismember(&mask, SIGINT) && !sigismember(&mask, SIGSEGV));
        }

        MC_KERNEL void locate(MC_GLOBAL uint32_t *arrived, MC_GLOBAL void *masks) {
            gather(arrived);
            sched_getaffinity(0, sizeof(cpu_set_t), (cpu_set_t *)masks + mc_group_id());
        }

        MC_KERNEL void divide(MC_GLOBAL uint32_t *arrived, MC_GLOBAL float *results, float by) {
            gather(arrived);
            results[mc_group_id()] = 1 / by;
        }

        MC_KERNEL void keep_word(MC_GLOBAL uint32_t *arrived, MC_GLOBAL uint32_t *kept) {
            void *before = mc_port_thread_word;
            mc_port_thread_word = &kept[mc_group_id()];
            gather(arrived);
            *(MC_GLOBAL uint32_t *)mc_port_thread_word += before == NULL;
            mc_port_thread_word = NULL;
        }

        MC_KERNEL void stall(MC_GLOBAL uint32_t *done, uint32_t until) {
            while (mc_group_id() == 0 && mc_atomic_load(done) < until)
                sched_yield();
            mc_atomic_add(done, 1);
        });

static mc_program *program;

static void open_with_threads(const char *count)
{
    setenv("MC_CPU_THREADS", count, 1);
    open_device();
    program = build(source, "-D_GNU_SOURCE");
}

static uint64_t compute_units(void)
{
    uint64_t units;
    OK(mc_device_get(device, MC_DEVICE_COMPUTE_UNITS, &units));
    return units;
}

static size_t thread_count(void)
{
    return count_entries("/proc/self/task");
}

TestSuite(workers, .fini = close_device);

static const char *bad_count;

static bool is_refused(void)
{
    setenv("MC_CPU_THREADS", bad_count, 1);
    return mc_device_default(&device) != MC_OK && strstr(mc_last_error(), "MC_CPU_THREADS") &&
           strstr(mc_last_error(), bad_count);
}

Test(workers, a_bad_count_is_refused_by_name)
{
    const char *counts[] = {"0", "-2", "two", "3x", "2,2", "1.5", "4097", "18446744073709551618"};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        bad_count = counts[i];
        cr_assert_eq(in_child(is_refused), 0, "%s", bad_count);
    }
}

Test(workers, the_count_wins_over_openmp)
{
    setenv("OMP_NUM_THREADS", "7", 1);
    open_with_threads(" 5 ");
    cr_assert_eq(compute_units(), 5);
}

Test(workers, the_default_follows_openmp)
{
    setenv("OMP_NUM_THREADS", "7,2", 1);
    open_with_threads("");
    cr_assert_eq(compute_units(), 7);
}

static bool pin(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    return sched_setaffinity(0, sizeof one, &one) == 0;
}

static bool has_one_unit_when_pinned(void)
{
    uint64_t units = 0;
    return pin() && mc_device_default(&device) == MC_OK &&
           mc_device_get(device, MC_DEVICE_COMPUTE_UNITS, &units) == MC_OK && units == 1;
}

Test(workers, the_default_follows_the_affinity_mask)
{
    unsetenv("MC_CPU_THREADS");
    setenv("OMP_NUM_THREADS", "nonsense", 1);
    cr_assert_eq(in_child(has_one_unit_when_pinned), 0);
}

Test(workers, a_count_of_one_starts_no_thread)
{
    size_t before = thread_count();
    open_with_threads("1");
    OK(MC_LAUNCH(queue, kernel_of(program, "count"), 4096, 256, device_block(4 * MIB)));
    cr_assert_eq(thread_count(), before);
}

Test(workers, threads_start_when_there_is_work_for_them)
{
    size_t before = thread_count();
    open_with_threads("4");
    void *visits = device_block(KIB);
    const size_t groups[] = {1, 2, 100}, started[] = {0, 1, 3};
    for (size_t i = 0; i < 3; i++) {
        OK(MC_LAUNCH(queue, kernel_of(program, "count"), groups[i], 1, visits));
        cr_assert_eq(thread_count() - before, started[i]);
    }
}

Test(workers, every_item_runs_once)
{
    open_with_threads("3");
    const size_t groups[] = {1, 2, 3, 4, 191, 192, 193, 1000, 20011}, sizes[] = {1, 7, 64};
    size_t bytes = sizeof(uint32_t) * (20011 * 64 + 1);
    uint32_t *visits = device_block(bytes);
    for (size_t i = 0; i < sizeof groups / sizeof *groups * 3; i++) {
        size_t items = groups[i / 3] * sizes[i % 3], once = 0;
        memset(visits, 0, bytes);
        OK(MC_LAUNCH(queue, kernel_of(program, "count"), groups[i / 3], sizes[i % 3], visits));
        while (visits[once] == 1)
            once++;
        cr_assert(once == items && visits[items] == 0, "%zu of %zu", once, items);
    }
}

static bool all_four_take_part(void)
{
    uint32_t arrived = 0, blocks_signals[2] = {0};
    return MC_LAUNCH(queue, kernel_of(program, "report"), 4, 1, &arrived, blocks_signals,
                     gettid()) == MC_OK &&
           blocks_signals[0] == 0 && blocks_signals[1] == 3;
}

Test(workers, they_run_beside_the_caller_and_block_signals_also_after_a_fork)
{
    open_with_threads("4");
    cr_assert(all_four_take_part());
    cr_assert_eq(in_child(all_four_take_part), 0);
    cr_assert(all_four_take_part());
}

static bool workers_stay_where_it_is_pinned(void)
{
    cpu_set_t masks[2];
    uint32_t arrived = 0;
    return pin() &&
           MC_LAUNCH(queue, kernel_of(program, "locate"), 2, 1, &arrived, masks) == MC_OK &&
           CPU_COUNT(&masks[1]) == 1 && CPU_EQUAL(&masks[0], &masks[1]);
}

Test(workers, a_child_that_pins_itself_pins_them_too)
{
    open_with_threads("2");
    cr_assert_eq(in_child(workers_stay_where_it_is_pinned), 0);
}

Test(workers, each_has_a_word_of_its_own)
{
    open_with_threads("3");
    uint32_t arrived = 0, kept[3] = {0};
    OK(MC_LAUNCH(queue, kernel_of(program, "keep_word"), 3, 1, &arrived, kept));
    cr_assert(kept[0] == 1 && kept[1] == 1 && kept[2] == 1);
}

Test(workers, others_take_over_behind_a_slow_group)
{
    open_with_threads("2");
    uint32_t done = 0;
    OK(MC_LAUNCH(queue, kernel_of(program, "stall"), 1000, 1, &done, 980));
    cr_assert_eq(done, 1000);
}

Test(workers, idle_ones_stop_spinning)
{
    open_with_threads("2");
    OK(MC_LAUNCH(queue, kernel_of(program, "count"), 2, 1, device_block(KIB)));
    clock_t before = clock();
    usleep(200000);
    cr_assert_lt(clock() - before, CLOCKS_PER_SEC / 20);
}

Test(workers, the_callers_rounding_does_not_reach_kernels)
{
    open_with_threads("2");
    uint32_t arrived = 0;
    float results[2];
    fesetround(FE_DOWNWARD);
    OK(MC_LAUNCH(queue, kernel_of(program, "divide"), 2, 1, &arrived, results, 3.0));
    volatile float three = 3;
    volatile float rounded_down = 1 / three;
    fesetround(FE_TONEAREST);
    cr_assert(results[0] == 0x1.555556p-2F && results[1] == results[0]);
    cr_assert(rounded_down == 0x1.555554p-2F);
}

static uint32_t stalled;

static void *launch_and_stall(void *kernel)
{
    MC_LAUNCH(queue, (mc_kernel *)kernel, 4, 1, &stalled, 100);
    return NULL;
}

Test(workers, a_child_forked_during_a_launch_can_use_the_queue)
{
    open_with_threads("4");
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, launch_and_stall, kernel_of(program, "stall")), 0);
    while (__atomic_load_n(&stalled, __ATOMIC_SEQ_CST) < 3)
        sched_yield();
    int status = in_child(all_four_take_part);
    __atomic_store_n(&stalled, 100, __ATOMIC_SEQ_CST);
    pthread_join(thread, NULL);
    cr_assert_eq(status, 0);
}
