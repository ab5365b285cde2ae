#include "executor/faults.h"

#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include <csignal>
#include <cstdarg>
#include <cstdio>

#include "executor/grid.h"

namespace
{
constexpr int TICKS_PER_SECOND = 5;

pid_t watched_parent;
int limit_seconds;
volatile sig_atomic_t busy_ticks;

void on_crash(int signal, siginfo_t *details, void *)
{
    if (signal == SIGSEGV || signal == SIGBUS)
        fault(CUDA_ERROR_ILLEGAL_ADDRESS, "illegal address %p", details->si_addr);
    fault(CUDA_ERROR_LAUNCH_FAILED, "signal %d", signal);
}

// PR_SET_PDEATHSIG would fire when the thread that started this process ends, and the socket stays
// open in the parent's forked children.
void on_wall_tick(int, siginfo_t *, void *)
{
    if (getppid() != watched_parent) _exit(0);
}

void on_busy_tick(int, siginfo_t *, void *)
{
    busy_ticks = busy_ticks + 1;
    if (busy_ticks > limit_seconds * TICKS_PER_SECOND)
        fault(CUDA_ERROR_LAUNCH_TIMEOUT, "still running after %d s", limit_seconds);
}

void handle(int signal, void (*handler)(int, siginfo_t *, void *))
{
    struct sigaction action = {};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    sigaction(signal, &action, nullptr);
}
} // namespace

void send_reply(const Reply &reply)
{
    fflush(stdout);
    send(STDIN_FILENO, &reply, sizeof reply, MSG_NOSIGNAL);
}

// NOLINTNEXTLINE(cert-dcl50-cpp): the compiler checks the format, and signal handlers call this.
void fault(CUresult result, const char *format, ...)
{
    Reply reply = {};
    reply.result = result;
    int length = 0;
    if (running.lane) {
        uint3 block = mc_sim_block_index(), thread = mc_sim_thread_index();
        length = snprintf(reply.message, sizeof reply.message,
                          "block (%u,%u,%u), thread (%u,%u,%u): ", block.x, block.y, block.z,
                          thread.x, thread.y, thread.z);
    }
    va_list values;
    va_start(values, format);
    vsnprintf(reply.message + length, sizeof reply.message - length, format, values);
    va_end(values);
    send_reply(reply);
    _exit(1);
}

void start_watching(pid_t parent)
{
    watched_parent = parent;
    limit_seconds = int(setting("TIMEOUT", 60));

    static char signal_stack[256 * KIB];
    stack_t stack = {signal_stack, 0, sizeof signal_stack};
    sigaltstack(&stack, nullptr);
    for (int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP})
        handle(signal, on_crash);
    handle(SIGALRM, on_wall_tick);
    handle(SIGPROF, on_busy_tick);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);

    timeval tick = {0, 1000000 / TICKS_PER_SECOND};
    itimerval timer = {tick, tick};
    setitimer(ITIMER_REAL, &timer, nullptr);
    setitimer(ITIMER_PROF, &timer, nullptr);
}

void note_request()
{
    busy_ticks = 0;
}
