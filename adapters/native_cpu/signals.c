#include "signals.h"

#include <stddef.h>

#include "numbers.h"

/* NULL unless the program has brought that sanitizer's library. */
#define FROM_SANITIZER __attribute__((weak, visibility("default")))
FROM_SANITIZER void __asan_init(void);
FROM_SANITIZER void __msan_init(void);
FROM_SANITIZER void __tsan_init(void);

bool cpu_is_sanitized(void)
{
    return __asan_init || __msan_init || __tsan_init;
}

typedef struct {
    int number;
    const char *name;
    struct sigaction before;
} caught_signal;

static caught_signal caught[] = {
    {.number = SIGSEGV, .name = "SIGSEGV (a bad address, or a stack overflow)"},
    {.number = SIGBUS, .name = "SIGBUS (a bad address)"},
    {.number = SIGFPE, .name = "SIGFPE (an arithmetic error)"},
    {.number = SIGILL, .name = "SIGILL (a trap, or an illegal instruction)"},
#ifdef __aarch64__
    {.number = SIGTRAP, .name = "SIGTRAP (a trap)"},
#endif
};

static caught_signal *find(int signal)
{
    caught_signal *found = caught;
    while (found->number != signal)
        found++;
    return found;
}

const char *cpu_signal_name(int signal)
{
    return find(signal)->name;
}

bool cpu_signal_is_fault(const siginfo_t *info)
{
    return info->si_code > 0 && !(info->si_signo == SIGBUS && info->si_code == BUS_MCEERR_AO);
}

/* With the earlier handler's mask and flags, that one can be called as the system would call it. */
void cpu_signals_catch(void (*handler)(int signal, siginfo_t *info, void *context))
{
    if (cpu_is_sanitized()) return;
    for (caught_signal *each = caught; each < caught + KIT_COUNT(caught); each++) {
        sigaction(each->number, NULL, &each->before);
        struct sigaction ours = each->before;
        ours.sa_sigaction = handler;
        ours.sa_flags = SA_SIGINFO | SA_ONSTACK | (ours.sa_flags & (SA_NODEFER | SA_RESTART));
        sigaction(each->number, &ours, NULL);
    }
}

/* A fault happens again once the handler returns, so the core file shows it as it was. */
static void end_process(int signal, const siginfo_t *info)
{
    sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (!cpu_signal_is_fault(info)) raise(signal);
}

void cpu_signal_pass_on(int signal, siginfo_t *info, void *context)
{
    struct sigaction action = find(signal)->before;
    if (action.sa_handler == SIG_IGN && !cpu_signal_is_fault(info)) return;
    if (action.sa_handler == SIG_IGN || action.sa_handler == SIG_DFL) {
        end_process(signal, info);
        return;
    }
    if (action.sa_flags & SA_RESETHAND) find(signal)->before.sa_handler = SIG_DFL;
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(signal, info, context);
    else
        action.sa_handler(signal);
}
