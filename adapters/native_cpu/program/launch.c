#include "launch.h"

#include "fault.h"
#include "group.h"
#include "module.h"
#include "slots.h"
#include "stream.h"
#include "workers.h"

/* A claim costs nothing beside this many items, and a few heavy groups are still shared out. */
#define ITEMS_PER_RUN 8192
_Static_assert(ITEMS_PER_RUN >= CPU_MAX_GROUP_SIZE, "a run holds at least one group");
_Static_assert(MC_CPU_ITEM_MASK >= CPU_MAX_GROUP_SIZE, "masking changes no group size");

typedef struct {
    const mc_function *function;
    mc_cpu_call model;
    mc_status status; /* of the caller's thread */
} launch;

/* Groups are claimed only by a thread that has all it needs. If that fails for the caller, whose
 * first claim calls the workers in, nothing has run. */
static void run_groups(void *data, cpu_share *share)
{
    launch *job = data;
    const mc_cpu_summary *program = job->function->program;
    mc_cpu_entry *entry = job->function->entry;
    mc_cpu_call own = job->model, *call = &own;
    bool helping = cpu_share_index(share) != 0;
    mc_status status = cpu_fault_prepare();
    if (status == MC_OK && program->mc_barriers && own.mc_items > 1)
        status = cpu_group_prepare(&own, entry, helping, &call);
    if (!helping) job->status = status;
    if (status != MC_OK) return;

    bool took_part = false;
    for (size_t first, end; cpu_share_claim(share, &first, &end); took_part = true)
        if (!cpu_fault_run(entry, call, first, end)) return;
    if (took_part && program->mc_sign_off) program->mc_sign_off();
}

mc_status cpu_stream_launch(mc_stream *stream, mc_function *function, size_t groups,
                            size_t group_size, void **args)
{
    launch job = {
        .function = function,
        .model = {.mc_args = args, .mc_groups = groups, .mc_items = (uint32_t)group_size}};
    KIT_TRY(cpu_turn_begin(stream));
    cpu_workers_run(groups, ITEMS_PER_RUN / group_size, run_groups, &job);
    cpu_turn_end(stream);
    KIT_TRY(job.status);
    return cpu_require_working();
}
