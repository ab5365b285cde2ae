/* What the adapter and a compiled program know of each other. A user's macros apply to this text
 * too, so every name in it has the prefix. */
#ifndef MC_CPU_INTERFACE_H
#define MC_CPU_INTERFACE_H

#include <stddef.h>
#include <stdint.h>

/* No global id, and no group size, has other bits. */
#define MC_CPU_ID_MASK (SIZE_MAX / 4)
#define MC_CPU_ITEM_MASK 2047U

/* One thread's view of a launch. */
typedef struct mc_cpu_call {
    void **mc_args;
    size_t mc_groups;
    uint32_t mc_items; /* in a group */
    /* Returns once each other item of the group has called this too. From its first call to the end
     * of the span of groups, every item has an entry call of its own. */
    void (*mc_meet)(struct mc_cpu_call *mc_call, size_t mc_group, uint32_t mc_item);
    /* Ends such a call. After the one that began the span, the others are dropped. */
    void (*mc_part)(struct mc_cpu_call *mc_call);
    size_t mc_group, mc_end_group; /* what is left of the span */
    uint32_t mc_ended;             /* items of mc_group */
    uint32_t mc_unfit_width;       /* of a team that the group does not fit; a trap follows */
} mc_cpu_call;

/* Exported as mc_cpu_kernel_<name>: runs a span of items in each of a span of groups. */
typedef void mc_cpu_entry(mc_cpu_call *mc_call, size_t mc_group, size_t mc_end_group,
                          uint32_t mc_first_item, uint32_t mc_end_item);

/* What the adapter keeps on each thread for whichever program runs there. It lies at a fixed
 * distance from the thread pointer, as a program's own thread-local storage cannot. */
typedef struct {
    uint64_t mc_storage_key; /* whose storage mc_storage is: a load's key plus a module's number */
    char *mc_storage;
    void *mc_word; /* mc_port_thread_word; NULL between launches */
} mc_cpu_thread;

static __inline__ char *mc_cpu_thread_pointer(void)
{
#ifdef __x86_64__
    char *mc_pointer;
    __asm__("mov %%fs:0, %0" : "=r"(mc_pointer));
    return mc_pointer;
#else
    return (char *)__builtin_thread_pointer();
#endif
}

/* The adapter fills this in once it has loaded the program. */
typedef struct {
    ptrdiff_t mc_thread_distance;
    uint64_t mc_key; /* of this load alone, and with the low 24 bits clear */
} mc_cpu_link;

/* Exported as CPU_SUMMARY_SYMBOL, whose number is the version of this file. */
typedef struct {
    mc_cpu_link *mc_link;
    const char *mc_barriers;   /* NULL if no kernel calls mc_barrier */
    void (*mc_sign_off)(void); /* a thread's last act in a launch; may be NULL */
} mc_cpu_summary;

#endif
