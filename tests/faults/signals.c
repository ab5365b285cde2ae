/* Kernels that fault on the native CPU, and signals that are none of the adapter's business. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"

#define BAD_ADDRESS ((uint32_t *)0x1230)

static mc_program *program;

static void build_kernels(void)
{
    open_device();
    program = build(SOURCE(
                        MC_KERNEL void store(MC_GLOBAL uint32_t * to) { *to = 7; }

                        MC_KERNEL void divide(MC_GLOBAL int32_t * to, int32_t by) { *to /= by; }

                        MC_KERNEL void trap(void) { __builtin_trap(); }

                        __attribute__((noinline)) static uint32_t descend(uint64_t depth) {
                            volatile uint32_t frame[256] = {0};
                            return depth ? descend(depth - 1) + frame[depth % 256] : 0;
                        }

                        MC_KERNEL void recurse(MC_GLOBAL uint32_t * to, uint32_t item) {
                            mc_barrier();
                            if (mc_local_id() == item) *to = descend((uint64_t)1 << 40);
                        }

                        /* All groups run at once. One faults, and the others wait for it. */
                        MC_KERNEL void strand(MC_GLOBAL uint32_t * arrived, uint32_t groups,
                                              uint32_t culprit, MC_GLOBAL volatile uint32_t * to) {
                            mc_atomic_add(arrived, 1);
                            while (mc_atomic_load(arrived) != groups + 1)
                                if (mc_group_id() == culprit && mc_atomic_load(arrived) == groups)
                                    *to = 1;
                        }),
                    NULL);
}

TestSuite(signals_faulting, .init = build_kernels, .fini = close_device);

#define FAULTS(text, name, ...) \
    FAILS(MC_LAUNCH(queue, kernel_of(program, name), __VA_ARGS__), MC_ERROR_DEVICE, text)

Test(signals_faulting, the_message_names_kernel_signal_and_address)
{
    FAULTS("\"store\" raised SIGSEGV", "store", 1000, 256, BAD_ADDRESS);
    FAILS(mc_queue_wait(queue), MC_ERROR_DEVICE, "at address 0x1230");
    FAILS(mc_sort(queue, mc_ascending(MC_U32), (uint32_t[2]){0}, 2), MC_ERROR_DEVICE, "\"store\"");
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    cr_assert_not(sigismember(&blocked, SIGSEGV));
}

Test(signals_faulting, past_the_end_of_a_file)
{
    void *pages = mmap(NULL, KIB, PROT_WRITE, MAP_SHARED, memfd_create("empty", 0), 0);
    FAULTS("SIGBUS", "store", 1, 1, pages);
}

#ifdef __x86_64__ /* Arm's division gives 0 */
Test(signals_faulting, a_division_by_zero)
{
    FAULTS("SIGFPE", "divide", 1, 1, device_block(4), 0);
}
#endif

Test(signals_faulting, a_trap)
{
    FAULTS("a trap", "trap", 1, 1);
}

static void expect_unfit(const char *width, uint32_t fitting, uint32_t unfit, const char *text)
{
    /* clang-format off */
    program = build(SOURCE(
        MC_BLOCK_SCAN(sums, uint32_t, MC_PLUS, TEAM, 1)
        MC_KERNEL void sum(MC_GLOBAL uint32_t *to)
        {
            MC_LOCAL_STORAGE sums_storage storage[8];
            *to = sums_reduce_value(storage + mc_local_id() / TEAM, 1, TEAM);
        }), width);
    /* clang-format on */
    OK(MC_LAUNCH(queue, kernel_of(program, "sum"), 1, fitting, device_block(4)));
    FAULTS(text, "sum", 1, unfit, device_block(4));
}

Test(signals_faulting, a_group_smaller_than_its_primitive)
{
    expect_unfit("-DTEAM=128", 128, 64, "WIDTH 128, which its groups of 64 do not fit");
}

Test(signals_faulting, a_group_larger_than_its_primitive)
{
    expect_unfit("-DTEAM=128", 128, 256, "WIDTH 128, which its groups of 256 do not fit");
}

Test(signals_faulting, a_group_that_ends_within_a_warp)
{
    expect_unfit("-DTEAM=8", 24, 20, "WIDTH 8, which its groups of 20 do not fit");
}

Test(signals_faulting, an_overflow_of_the_threads_stack)
{
    setrlimit(RLIMIT_STACK, &(struct rlimit){8 * MIB, 8 * MIB});
    FAULTS("SIGSEGV", "recurse", 1, 1, device_block(4), 0);
}

Test(signals_faulting, an_overflow_of_a_fibres_stack)
{
    FAULTS("SIGSEGV", "recurse", 64, 8, device_block(4), 5);
}

Test(signals_faulting, on_the_caller_while_workers_spin)
{
    FAULTS("0x1230", "strand", 3, 1, device_block(4), 3, 0, BAD_ADDRESS);
}

Test(signals_faulting, on_a_worker_while_the_caller_spins)
{
    FAULTS("0x1230", "strand", 3, 1, device_block(4), 3, 2, BAD_ADDRESS);
}

static void *spin_on_another_queue(void *arrived)
{
    mc_queue *other;
    OK(mc_queue_create(device, &other));
    mc_status status = MC_LAUNCH(other, kernel_of(program, "strand"), 1, 1, arrived, 2, 9, NULL);
    mc_queue_destroy(other);
    return status == MC_ERROR_DEVICE ? arrived : NULL;
}

Test(signals_faulting, while_another_launch_spins)
{
    void *arrived = device_block(4), *result;
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, spin_on_another_queue, arrived), 0);
    FAULTS("0x1230", "strand", 1, 1, arrived, 2, 0, BAD_ADDRESS);
    cr_assert(pthread_join(thread, &result) == 0 && result == arrived);
}

/* The program's own signals */

TestSuite(signals_passing, .init = build_kernels, .fini = close_device);

static sigjmp_buf recovered;
static siginfo_t seen;
static bool had_its_mask;

static void recover(int signal, siginfo_t *info, void *context)
{
    (void)context;
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    had_its_mask = sigismember(&blocked, SIGUSR1) && sigismember(&blocked, signal);
    seen = *info;
    siglongjmp(recovered, 1);
}

static void launch_harmlessly(void)
{
    OK(MC_LAUNCH(queue, kernel_of(program, "store"), 1, 1, device_block(4)));
}

static void fault_on_the_host(void)
{
    uint32_t *volatile address = BAD_ADDRESS;
    *address = 1;
}

static void send_sigbus(void)
{
    raise(SIGBUS);
}

Test(signals_passing, an_earlier_handler_gets_the_hosts_faults_and_no_others)
{
    struct sigaction action = {.sa_sigaction = recover, .sa_flags = SA_SIGINFO};
    sigaddset(&action.sa_mask, SIGUSR1);
    sigaction(SIGSEGV, &action, NULL);
    launch_harmlessly();
    if (!sigsetjmp(recovered, true)) fault_on_the_host();
    cr_assert(had_its_mask && seen.si_addr == BAD_ADDRESS && seen.si_code == SEGV_MAPERR);
    if (!sigsetjmp(recovered, true)) raise(SIGSEGV);
    cr_assert_eq(seen.si_code, SI_TKILL);
    OK(mc_queue_wait(queue));
    if (sigsetjmp(recovered, true)) cr_assert_fail("the program's handler got a kernel's fault");
    FAULTS("SIGSEGV", "store", 1, 1, BAD_ADDRESS);
}

/* Gives the signal that ends a child which does this, or 0. */
static int signal_from(void (*action)(void))
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        action();
        _exit(0);
    }
    cr_assert_eq(waitpid(child, &status, 0), child);
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

Test(signals_passing, without_a_handler_the_process_ends_as_ever)
{
    launch_harmlessly();
    cr_assert_eq(signal_from(fault_on_the_host), SIGSEGV);
    cr_assert_eq(signal_from(send_sigbus), SIGBUS);
}

static void do_nothing(int signal)
{
    (void)signal;
}

Test(signals_passing, ignoring_and_handling_once_keep_their_meaning)
{
    signal(SIGBUS, SIG_IGN);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = do_nothing, .sa_flags = SA_RESETHAND},
              NULL);
    launch_harmlessly();
    cr_assert_eq(signal_from(send_sigbus), 0);
    cr_assert_eq(signal_from(fault_on_the_host), SIGSEGV);
}
