/* The stacks on which the items of a kernel with barriers run. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "helpers.h"

/* The sanitizers' frames are larger, and they keep faults to themselves. */
#ifndef SANITIZED

/* Only the last item, which has the highest stack, touches the far end of its array. */
static const char source[] = SOURCE(
    int raise(int); int backtrace(void **, int);

    MC_COLD_FUNCTION int mark(volatile char *far_end, int signal) {
        *far_end = 1;
        if (signal) raise(signal);
        return *far_end;
    }

    MC_KERNEL void fixed(MC_GLOBAL int *out, int signal) {
        char own[254 << 10];
        mc_barrier();
        if (mc_local_id() == mc_group_size() - 1) *out = mark(own, signal);
    }

    MC_KERNEL void leap(MC_GLOBAL int *out, uint32_t kibibytes) {
        mc_barrier();
        if (mc_local_id() == mc_group_size() - 1)
            *out = mark((char *)__builtin_alloca(kibibytes << 10), 0);
    }

    MC_KERNEL void unwind(MC_GLOBAL int *out, int room) {
        void *frames[64];
        mc_barrier();
        if (mc_local_id() == mc_group_size() - 1) *out = backtrace(frames, room);
    });

static mc_program *program;
static int result;

/* No compiler probes the frames then, as none does smaller ones on Arm. At this level, none makes
 * tail calls either. */
static void open_program(void)
{
    open_device();
    program = build(source, "-O1 -fno-stack-clash-protection");
}

TestSuite(stacks, .init = open_program, .fini = close_device);

static mc_status run(const char *kernel, int argument)
{
    return MC_LAUNCH(queue, kernel_of(program, kernel), 1, 13, &result, argument);
}

static volatile sig_atomic_t handled;

static void use_some_stack(int signal)
{
    volatile uint8_t own[16 << 10];
    for (size_t i = 0; i < sizeof own; i++)
        own[i] = (uint8_t)signal;
    handled = own[0];
}

Test(stacks, hold_all_that_is_promised_and_a_signals_handler)
{
    OK(run("fixed", 0));
    cr_assert_eq(result, 1);
    signal(SIGUSR1, use_some_stack);
    OK(run("fixed", SIGUSR1));
    cr_assert_eq(handled, SIGUSR1);
}

static uint32_t leap_kibibytes;

static bool leap_faults(void)
{
    int page_kibibytes = getpagesize() >> 10; /* a stack has one page to spare */
    return run("leap", (int)leap_kibibytes + page_kibibytes) == MC_ERROR_DEVICE;
}

Test(stacks, an_unprobed_frame_does_not_reach_the_next)
{
    for (leap_kibibytes = 296; leap_kibibytes <= 344; leap_kibibytes += 16)
        cr_assert_eq(in_child(leap_faults), 0, "%u KiB", leap_kibibytes);
}

/* As under QEMU, madvise succeeds and does nothing. */
static bool leap_faults_with_advice_ignored(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_madvise, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0 && leap_faults();
}

Test(stacks, have_guards_where_advice_is_ignored)
{
    leap_kibibytes = 320;
    cr_assert_eq(in_child(leap_faults_with_advice_ignored), 0);
}

Test(stacks, keep_their_guards_in_a_forked_child)
{
    OK(run("leap", 1));
    leap_kibibytes = 320;
    cr_assert_eq(in_child(leap_faults), 0);
}

Test(stacks, end_an_unwinders_walk)
{
    for (int launch = 0; launch < 2; launch++) {
        OK(run("unwind", 64));
        cr_assert(result >= 2 && result < 8, "%d frames", result);
    }
}

#endif
