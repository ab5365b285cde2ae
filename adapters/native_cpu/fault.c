/* A fault jumps from the signal handler back to where its thread entered the kernel. Other threads
 * may be spinning on something that the lost work-item was to write, so those that do not come out
 * of their kernels soon get a signal too. */
#include "fault.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <unistd.h>

#include "fork.h"
#include "memory.h"
#include "program/glue.h"
#include "signals.h"

/* The program's own handlers run there too. */
#define SIGNAL_STACK_BYTES ((size_t)256 << 10)

/* The compiler's own jumps save three words, where the C library's would slow an empty launch. */
#if defined(__clang__) && !defined(__x86_64__)
#define MARK_PLACE(place) sigsetjmp(place, false)
#define RETURN_TO(place) siglongjmp(place, 1)
#else
#define MARK_PLACE(place) __builtin_setjmp((void **)(place))
#define RETURN_TO(place) __builtin_longjmp((void **)(place), 1)
#endif

enum { GRACE_MILLISECONDS = 100 };

/* A thread that runs kernels. */
typedef struct runner {
    sigjmp_buf way_out;
    atomic_bool in_kernel; /* only signal fences order it; other threads look again and again */
    int signal;            /* of its fault; 0 if another thread called it out */
    void *address;
    void *signal_stack; /* NULL if the thread came with one */
    pthread_t thread;
    LIST_ENTRY(runner) link;
} runner;

const char *_Atomic cpu_fault_cause;

static _Thread_local runner *this_runner __attribute__((tls_model("initial-exec")));

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* over these */
static LIST_HEAD(, runner) runners;
static pthread_key_t exit_key;
static bool started;

static void lock_runners(void)
{
    pthread_mutex_lock(&lock);
}

static void unlock_runners(void)
{
    pthread_mutex_unlock(&lock);
}

static void forget_other_runners(void)
{
    LIST_INIT(&runners);
    if (this_runner) LIST_INSERT_HEAD(&runners, this_runner, link);
    unlock_runners();
}

CPU_AT_FORK(lock_runners, unlock_runners, forget_other_runners)

/* In the handler */

static void set_in_kernel(runner *self, bool inside)
{
    atomic_signal_fence(memory_order_seq_cst);
    atomic_store_explicit(&self->in_kernel, inside, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
}

static void on_signal(int signal, siginfo_t *info, void *context)
{
    runner *self = this_runner;
    bool called_out = info->si_code == SI_QUEUE && info->si_value.sival_ptr == &runners;
    if (self && self->in_kernel && (called_out || cpu_signal_is_fault(info))) {
        set_in_kernel(self, false);
        self->signal = called_out ? 0 : signal;
        self->address = info->si_addr;
        pthread_sigmask(SIG_SETMASK, &((ucontext_t *)context)->uc_sigmask, NULL);
        RETURN_TO(self->way_out);
    }
    if (!called_out) cpu_signal_pass_on(signal, info, context);
}

/* After it */

static void lose_device(const runner *self, mc_cpu_entry *entry, const mc_cpu_call *call)
{
    static char cause[512];
    char deed[160];
    if (call->mc_unfit_width)
        snprintf(deed, sizeof deed,
                 "calls a block or warp primitive of WIDTH %u, which its groups of %u do not fit",
                 call->mc_unfit_width, call->mc_items);
    else
        snprintf(deed, sizeof deed, "raised %s at address 0x%zx", cpu_signal_name(self->signal),
                 (size_t)self->address);

    Dl_info symbol;
    bool named = dladdr((void *)entry, &symbol) && symbol.dli_sname;
    lock_runners();
    if (!cpu_device_is_lost()) {
        snprintf(cause, sizeof cause,
                 "the kernel \"%s\" %s; the device cannot be used again in this process",
                 named ? symbol.dli_sname + strlen(CPU_ENTRY_PREFIX) : "?", deed);
        cpu_fault_cause = cause;
    }
    unlock_runners();
}

/* Gives whether any thread was still in a kernel. */
static bool visit_runners(bool call_out)
{
    bool any = false;
    lock_runners();
    for (runner *each = LIST_FIRST(&runners); each; each = LIST_NEXT(each, link)) {
        if (!each->in_kernel) continue;
        any = true;
        if (call_out)
            pthread_sigqueue(each->thread, SIGSEGV, (union sigval){.sival_ptr = &runners});
    }
    unlock_runners();
    return any;
}

/* The grace is for kernels that are inside the C library, and may hold one of its locks. */
static void stop_other_kernels(void)
{
    unsigned waited = 0;
    do
        usleep(1000);
    while (visit_runners(++waited % GRACE_MILLISECONDS == 0));
}

bool cpu_fault_run(mc_cpu_entry *entry, mc_cpu_call *call, size_t first_group, size_t end_group)
{
    if (MARK_PLACE(this_runner->way_out)) {
        if (!this_runner->signal) return false;
        lose_device(this_runner, entry, call);
        stop_other_kernels();
        return false;
    }
    runner *self = this_runner;
    set_in_kernel(self, true);
    bool working = !cpu_device_is_lost();
    if (working) entry(call, first_group, end_group, 0, call->mc_items);
    set_in_kernel(self, false);
    return working;
}

/* Threads */

/* A handler cannot run on a stack that has just overflowed. */
static mc_status add_signal_stack(runner *self)
{
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && !(stack.ss_flags & SS_DISABLE)) return MC_OK;
    void *base = mmap(NULL, SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (base == MAP_FAILED) return cpu_fail_errno("map a stack for signals");
    self->signal_stack = base;
    stack = (stack_t){.ss_sp = base, .ss_size = SIGNAL_STACK_BYTES};
    return sigaltstack(&stack, NULL) == 0 ? MC_OK : cpu_fail_errno("set a stack for signals");
}

static void discard(runner *self)
{
    stack_t stack;
    if (self->signal_stack) {
        if (sigaltstack(NULL, &stack) == 0 && stack.ss_sp == self->signal_stack)
            sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
        munmap(self->signal_stack, SIGNAL_STACK_BYTES);
    }
    free(self);
}

static void leave(void *data)
{
    runner *self = data;
    this_runner = NULL;
    lock_runners();
    LIST_REMOVE(self, link);
    unlock_runners();
    discard(self);
}

/* Under the lock. */
static mc_status enrol(runner *self)
{
    if (!started) {
        if (pthread_key_create(&exit_key, leave) != 0)
            return kit_fail(MC_ERROR_OUT_OF_MEMORY, "the process has no thread key left");
        cpu_signals_catch(on_signal);
        started = true;
    }
    KIT_TRY(add_signal_stack(self));
    if (pthread_setspecific(exit_key, self) != 0) return kit_fail_host_memory();
    self->thread = pthread_self();
    LIST_INSERT_HEAD(&runners, self, link);
    this_runner = self;
    return MC_OK;
}

mc_status cpu_fault_prepare(void)
{
    if (this_runner) return MC_OK;
    runner *self = calloc(1, sizeof *self);
    if (!self) return kit_fail_host_memory();
    lock_runners();
    mc_status status = enrol(self);
    unlock_runners();
    if (status != MC_OK) discard(self);
    return status;
}
