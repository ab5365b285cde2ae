/* Launching kernels. */
#ifndef MC_API_LAUNCH_H
#define MC_API_LAUNCH_H

#include "types.h"

typedef enum {
    MC_ARG_POINTER,
    MC_ARG_HEAP,
    MC_ARG_SIGNED,
    MC_ARG_UNSIGNED,
    MC_ARG_FLOAT
} mc_arg_kind;

typedef struct {
    mc_arg_kind kind;
    union {
        const void *pointer;
        mc_heap *heap;
        int64_t signed_value;
        uint64_t unsigned_value;
        double float_value;
    } as;
} mc_arg;

/* Queues `groups` groups of `group_size` work-items; 0 groups do nothing. Arguments are checked
 * against the kernel's signature and converted to its types. A wrong count or kind, and an integer
 * that its parameter cannot hold, are refused. */
MC_API mc_status mc_launch(mc_queue *queue, mc_kernel *kernel, size_t groups, size_t group_size,
                           const mc_arg *args, size_t arg_count);

#endif
