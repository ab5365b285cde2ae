#include "algorithms/jobs.h"

#define DEFINE_RUN(name) \
    mc_status kit_run_##name(mc_queue *queue, const kit_##name##_job *job) \
    { \
        if (adapter_##name) return adapter_##name(queue, job); \
        if (kit_portable_##name) return kit_portable_##name(queue, job); \
        return kit_fail(MC_ERROR_UNSUPPORTED, "the kit has no " #name); \
    }
KIT_JOBS(DEFINE_RUN)
