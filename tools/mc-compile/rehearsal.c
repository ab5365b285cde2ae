#include "rehearsal.h"

#include <dlfcn.h>
#include <mc/rehearse.h>
#include <string.h>

#include "program/program.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

/* Room for 2^32 of the largest items, many times over. The kit never reads device memory. */
#define DEVICE_BYTES ((uint64_t)1 << 46)
#define ARRAY_BYTES ((uintptr_t)1 << 52)
#define MOST_ITEMS ((size_t)1 << 32)

enum { ALIGNMENT = 2 << 20 };

static text_list *recorded;
static char nothing; /* behind every handle of the back end */

#define DEFINE_IDLE(slot, parameters) \
    __attribute__((unused)) static mc_status idle_##slot parameters \
    { \
        return MC_OK; \
    }
MC_SLOTS(KIT_SKIP, DEFINE_IDLE)

static mc_status context_supports(mc_context *context, mc_capability capability)
{
    if (capability == MC_CAN_BUILD) return MC_OK;
    return kit_fail(MC_ERROR_UNSUPPORTED, "a rehearsal has only the algorithms");
}

static mc_status raw_alloc(mc_context *context, const mc_memory_spec *spec, size_t size, void **ptr)
{
    static uintptr_t next = DEVICE_BYTES;
    *ptr = (void *)next;
    next += (size / ALIGNMENT + 1) * ALIGNMENT;
    return MC_OK;
}

static mc_status stream_create(mc_context *context, mc_stream **stream)
{
    *stream = (mc_stream *)&nothing;
    return MC_OK;
}

static mc_status marker_create(mc_context *context, bool timed, mc_marker **marker)
{
    *marker = (mc_marker *)&nothing;
    return MC_OK;
}

static mc_status marker_query(mc_marker *marker, bool *finished)
{
    *finished = true;
    return MC_OK;
}

static mc_status module_function(mc_module *module, const mc_signature *signature,
                                 mc_function **function)
{
    *function = (mc_function *)&nothing;
    return MC_OK;
}

static mc_status record_program(mc_device *device, const char *source, const char *options,
                                mc_program **program)
{
    kit_scan scan;
    KIT_TRY(kit_scan_source(source, &(kit_options){0}, &scan));
    list_add(recorded, format_text("%s", source));
    return kit_program_assemble(device, &scan, (mc_module *)&nothing, program);
}

#define IDLE(slot) .slot = idle_##slot

void rehearsal_start(void)
{
    static const mc_table table = {
        .name = "rehearsal",
        .context_supports = context_supports,
        .raw_alloc = raw_alloc,
        .stream_create = stream_create,
        .marker_create = marker_create,
        .marker_query = marker_query,
        .module_function = module_function,
        .program_build = record_program,
        IDLE(discover),
        IDLE(raw_free),
        IDLE(stream_destroy),
        IDLE(stream_sync),
        IDLE(stream_copy),
        IDLE(stream_fill),
        IDLE(stream_launch),
        IDLE(marker_destroy),
        IDLE(marker_record),
        IDLE(marker_await),
        IDLE(marker_sync),
        IDLE(marker_elapsed),
        IDLE(module_unload),
    };
    if (host_start(kit_complete(&table), NULL) != MC_OK) die("%s", kit_cause());
}

/* The kit keeps programs by device, so each rehearsal has a new one. */
static mc_queue *open_queue(const mc_targets *targets)
{
    static uintptr_t contexts;
    const mc_device_description description = {
        .type = targets->type,
        .compute_units = 1,
        .warp_size = 1,
        .max_group_size = targets->max_group_size,
        .max_groups = UINT64_MAX,
        .total_bytes = DEVICE_BYTES,
        .max_allocation_bytes = DEVICE_BYTES,
        .synchronous = true,
    };
    mc_device *device;
    mc_queue *queue;
    if (kit_device_over((mc_context *)++contexts, &description, &device) != MC_OK ||
        kit_queue_create(device, &queue) != MC_OK)
        die("%s", kit_cause());
    return queue;
}

void rehearse(const char *library, const mc_targets *targets, text_list *sources)
{
    char *path = format_text("%s%s", strchr(library, '/') ? "" : "./", library);
    void *opened = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    free(path);
    if (!opened) die("%s", dlerror());
    __typeof__(mc_rehearse) *calls = (__typeof__(calls))dlsym(opened, "mc_rehearse");
    if (!calls) die("%s does not define mc_rehearse after including <mc/rehearse.h>", library);

    void *arrays[MC_REHEARSAL_ARRAYS];
    for (size_t i = 0; i < MC_REHEARSAL_ARRAYS; i++)
        arrays[i] = (void *)((i + 1) * ARRAY_BYTES);
    mc_queue *queue = open_queue(targets);
    recorded = sources;
    size_t before = list_count(sources);
    for (size_t n = 2; n <= MOST_ITEMS; n *= 2)
        calls(queue, n, arrays);
    if (list_count(sources) == before) die("mc_rehearse calls no algorithm on any items");
    kit_queue_destroy(queue);
}
