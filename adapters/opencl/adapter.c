/* The table. OpenCL has no page mapping, sharing between processes, peers, advice or capture. */
#include "opencl.h"

#define SLOT(name) .name = opencl_##name

const mc_table *mc_adapter_table(void)
{
    static const mc_table table = {
        .name = "opencl",
        SLOT(discover),
        SLOT(context_supports),
        SLOT(context_free_bytes),
        SLOT(context_wrap),
        SLOT(context_native),
        SLOT(context_reach),
        SLOT(raw_alloc),
        SLOT(raw_free),
        SLOT(stream_create),
        SLOT(stream_wrap),
        SLOT(stream_native),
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
