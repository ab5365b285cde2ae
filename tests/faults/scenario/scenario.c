#include "scenario.h"

#include <stdlib.h>
#include <string.h>

#include <mc/slots.h>

const chapter chapters[] = {
    {"devices", use_devices, CHEAP},
    {"queues", use_queues, CHEAP},
    {"native_handles", use_native_handles, CHEAP},
    {"memory", use_memory, CHEAP},
    {"transfers", use_transfers, CHEAP},
    {"default_pool", use_default_pool, CHEAP},
    {"foreign_blocks", use_foreign_blocks, CHEAP},
    {"paged_pool", use_paged_pool, CHEAP},
    {"chunked_pool", use_chunked_pool, CHEAP},
    {"host_pool", use_host_pool, CHEAP},
    {"callers_memory", use_callers_memory, CHEAP},
    {"sharing", use_sharing, CHEAP},
    {"capture", use_capture, CHEAP},
    {"heaps", use_heaps, CHEAP},
    {"launches", use_launches, CHEAP},
    {"cached_program", use_cached_program, COSTLY},
    {"compiler", use_compiler, SLOW},
    {"image", use_image, COSTLY},
    {"a_scan", use_a_scan, COSTLY},
    {"algorithms", use_algorithms, SLOW},
    {0},
};

mc_device *device;
size_t item_count = 301;

/* The linker's bounds of what LISTED has gathered. */
extern const char *const __start_steps[], *const __stop_steps[];

static bool has_step(const char *call)
{
    for (const char *const *step = __start_steps; step < __stop_steps; step++)
        if (strncmp(*step, call, strlen(call)) == 0) return true;
    return false;
}

const char *find_missing_call(void)
{
#define NAME_OF(name, handle, if_null, ...) {"mc_" #name "(", #if_null},
#define NOTHING(...)
    static const struct {
        const char *name, *if_null;
    } calls[] = {MC_SLOTS(NAME_OF, NOTHING)};
    for (size_t i = 0; i < BENCH_COUNT(calls); i++)
        if (strcmp(calls[i].if_null, "MC_INTERNAL") != 0 && !has_step(calls[i].name))
            return calls[i].name;
    return NULL;
}

bool can(mc_capability capability)
{
    return mc_device_supports(device, capability) == MC_OK;
}

mc_queue *open_queue(void)
{
    mc_queue *queue;
    BENCH_OK(mc_queue_create(device, &queue));
    return queue;
}

void paint(mc_queue *queue, void *block, size_t size, uint8_t colour)
{
    BENCH_OK(mc_fill(queue, block, &colour, 1, size));
}

void expect_colour(mc_queue *queue, const void *block, size_t size, uint8_t colour)
{
    uint8_t *bytes = bench_array(size, 1);
    BENCH_OK(mc_copy(queue, bytes, block, size));
    if (bytes[0] != colour || memcmp(bytes, bytes + 1, size - 1) != 0)
        bench_fail("a block of %zu bytes should be all %u, and begins with %u", size, colour,
                   bytes[0]);
    free(bytes);
}
