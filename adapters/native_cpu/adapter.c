/* The native CPU adapter: one device, whose queues do their work before the call returns. */
#include <pthread.h>

#include "algorithms/paths.h"
#include "machine.h"
#include "memory.h"
#include "program/compiler.h"
#include "program/interface.h"
#include "program/launch.h"
#include "slots.h"
#include "threads.h"
#include "workers.h"

struct mc_context {
    mc_device_description rough, exact;
};

static mc_context only_context;

static void learn_exact(void)
{
    mc_device_description *exact = &only_context.exact;
    *exact = only_context.rough;
    cpu_machine_name(exact->name, sizeof exact->name);
    exact->compute_units = cpu_threads_count();
    exact->total_bytes = exact->max_allocation_bytes = cpu_memory_capacity();
}

static const mc_device_description *refine(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, learn_exact);
    return &only_context.exact;
}

/* Reads no file, which would take about as long as loading the adapter did. */
mc_status cpu_discover(const mc_discovery *discovery)
{
    uint64_t installed = cpu_machine_installed_bytes();
    only_context.rough = (mc_device_description){
        .type = MC_DEVICE_CPU,
        .warp_size = 1,
        .max_group_size = CPU_MAX_GROUP_SIZE,
        .max_groups = MC_CPU_ID_MASK / CPU_MAX_GROUP_SIZE,
        .total_bytes = installed,
        .max_allocation_bytes = installed,
        .page_bytes = CPU_HUGE_PAGE_BYTES,
        .synchronous = true,
        .maps_every_kind = true,
        .host_memory = true,
        .refine = refine,
    };
    KIT_TRY(cpu_path_choose());
    KIT_TRY(cpu_threads_choose(&only_context.rough.compute_units));
    KIT_TRY(cpu_workers_watch_forks());
    return discovery->add_device(&only_context, &only_context.rough);
}

mc_status cpu_context_supports(CPU_UNUSED mc_context *context, mc_capability capability)
{
    switch (capability) {
    case MC_CAN_BUILD:
        return cpu_compiler_find();
    case MC_CAN_WRAP:
        return kit_fail(MC_ERROR_UNSUPPORTED, "the native CPU has no native queues or contexts");
    case MC_CAN_CAPTURE:
        return kit_fail(MC_ERROR_UNSUPPORTED, "the native CPU has no graphs to capture into");
    default:
        return MC_OK;
    }
}

mc_status cpu_context_enable_peer(CPU_UNUSED mc_context *context, CPU_UNUSED mc_context *peer)
{
    return MC_OK;
}

#define SLOT(name) .name = cpu_##name

const mc_table *mc_adapter_table(void)
{
    static const mc_table table = {
        .name = "native_cpu",
        SLOT(discover),
        SLOT(context_supports),
        SLOT(context_free_bytes),
        SLOT(context_enable_peer),
        SLOT(raw_alloc),
        SLOT(raw_free),
        SLOT(raw_export),
        SLOT(raw_import),
        SLOT(raw_close),
        SLOT(raw_advise),
        SLOT(range_reserve),
        SLOT(range_release),
        SLOT(range_map),
        SLOT(range_unmap),
        SLOT(stream_create),
        SLOT(stream_destroy),
        SLOT(stream_sync),
        SLOT(stream_copy),
        SLOT(stream_copy_2d),
        SLOT(stream_fill),
        SLOT(stream_prefetch),
        SLOT(stream_launch),
        SLOT(marker_create),
        SLOT(marker_destroy),
        SLOT(marker_record),
        SLOT(marker_await),
        SLOT(marker_sync),
        SLOT(marker_query),
        SLOT(marker_elapsed),
        SLOT(compiler_identify),
        SLOT(compile),
        SLOT(module_load),
        SLOT(module_unload),
        SLOT(module_function),
        SLOT(targets_describe),
        SLOT(target_compile),
        SLOT(context_target),
    };
    return kit_complete(&table);
}
