/* What the adapter and a compiled program know of each other. A user's macros apply to this text
 * too, so every name in it has the prefix. */
#ifndef MC_CPU_INTERFACE_H
#define MC_CPU_INTERFACE_H

#include <stddef.h>
#include <stdint.h>

/* One thread's view of a launch. */
typedef struct mc_cpu_call {
    void **mc_args;
    size_t mc_groups;
    uint32_t mc_items; /* in a group */
    uint32_t mc_worker;
    /* Returns once each later item of the group has reached a barrier too, or has ended. */
    void (*mc_meet)(struct mc_cpu_call *mc_call, size_t mc_group, uint32_t mc_item);
    /* Follows an item that called mc_meet. The group's later items need no other call. */
    void (*mc_part)(struct mc_cpu_call *mc_call);
} mc_cpu_call;

/* Exported as mc_cpu_kernel_<name>: runs a span of items in each of a span of groups. */
typedef void mc_cpu_entry(mc_cpu_call *mc_call, size_t mc_group, size_t mc_end_group,
                          uint32_t mc_first_item, uint32_t mc_end_item);

/* Exported as mc_cpu_program. */
typedef struct {
    const char *mc_barriers;   /* NULL if no kernel calls mc_barrier */
    void (*mc_sign_off)(void); /* a thread's last act in a launch; may be NULL */
} mc_cpu_summary;

#endif
