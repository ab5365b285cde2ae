/* Fibres: stacks that take turns on one thread. */
#ifndef CPU_FIBRE_H
#define CPU_FIBRE_H

#include "kit.h"

/* All zero stands for the thread's own stack. */
typedef struct {
    void *resume; /* its stack pointer while another runs */
    const void *stack;
    size_t stack_bytes;
    void *sanitizer_state;
    unsigned restarts; /* counted only under ThreadSanitizer */
    uint32_t stack_id; /* the memory checker's */
    bool is_checked;   /* the program runs under one, whether or not this code was built for it */
} cpu_fibre;

/* One mapping that holds `count` stacks, each above a guard. */
typedef struct {
    char *base;
    uint32_t count;
    uint32_t split; /* guards that are mappings of their own */
} cpu_stacks;

/* Older kernels need two mappings for each guarded stack, and allow a process few. Stacks that are
 * `optional` are refused before those run short. */
mc_status cpu_stacks_create(cpu_stacks *stacks, uint32_t count, bool optional);
void cpu_stacks_destroy(cpu_stacks *stacks);

void cpu_fibre_create(cpu_fibre *fibre, const cpu_stacks *stacks, uint32_t index);

/* Drops whatever the fibre was doing. The next switch to it calls `body`, with the fibre that it
 * came from. The body calls cpu_fibre_begin first, and never returns. */
void cpu_fibre_restart(cpu_fibre *fibre, void (*body)(cpu_fibre *from));
void cpu_fibre_begin(cpu_fibre *self, cpu_fibre *from);
void cpu_fibre_destroy(cpu_fibre *fibre);

/* Whether a sanitizer would keep its record of the frames that a restart drops. */
bool cpu_fibres_must_return(void);

/* Returns when some fibre switches back to `from`. */
void cpu_fibre_switch(cpu_fibre *from, cpu_fibre *to);

#endif
