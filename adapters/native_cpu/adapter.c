/* The native CPU adapter: one device, whose queues do their work before the call returns. */
#include "algorithms/paths.h"
#include "machine.h"
#include "memory.h"
#include "program/compiler.h"
#include "program/launch.h"
#include "slots.h"
#include "threads.h"
#include "workers.h"

struct mc_context {
    mc_device_description description;
};

mc_status cpu_discover(const mc_discovery *discovery)
{
    static mc_context context = {{
        .type = MC_DEVICE_CPU,
        .warp_size = 1,
        .max_group_size = CPU_MAX_GROUP_SIZE,
        .max_groups = INT64_MAX / CPU_MAX_GROUP_SIZE,
        .page_bytes = CPU_HUGE_PAGE_BYTES,
        .synchronous = true,
        .maps_every_kind = true,
        .host_memory = true,
    }};
    mc_device_description *description = &context.description;
    KIT_TRY(cpu_path_choose());
    KIT_TRY(cpu_threads_choose(&description->compute_units));
    KIT_TRY(cpu_workers_configure(description->compute_units));
    cpu_machine_name(description->name, sizeof description->name);
    description->total_bytes = cpu_machine_total_bytes();
    description->max_allocation_bytes = description->total_bytes;
    cpu_memory_set_capacity(description->total_bytes);
    return discovery->add_device(&context, description);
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
    };
    return kit_complete(&table);
}
