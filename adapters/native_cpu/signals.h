/* The signals by which a kernel faults, which the adapter shares with the program. */
#ifndef CPU_SIGNALS_H
#define CPU_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

/* Whether the program has brought a sanitizer, whether or not this code was built for it. */
bool cpu_is_sanitized(void);

/* Called once. Does nothing under a sanitizer, whose own report says more. */
void cpu_signals_catch(void (*handler)(int signal, siginfo_t *info, void *context));

/* For the handler: does what would have been done without it. */
void cpu_signal_pass_on(int signal, siginfo_t *info, void *context);

/* Whether the interrupted instruction raised it, and nobody sent it. */
bool cpu_signal_is_fault(const siginfo_t *info);

const char *cpu_signal_name(int signal);

#endif
