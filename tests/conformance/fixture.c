#include "fixture.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_OWNED = 64 };

mc_device *device;
mc_queue *queue;

static mc_program *programs[MAX_OWNED];
static void *blocks[MAX_OWNED];
static size_t program_count, block_count;

void open_device(void)
{
    OK(mc_device_default(&device));
    OK(mc_queue_create(device, &queue));
}

void open_device_for_kernels(void)
{
    open_device();
    need(MC_CAN_BUILD);
}

/* A test may have left the device broken on purpose, so failures here mean nothing. */
void close_device(void)
{
    while (program_count)
        mc_program_destroy(programs[--program_count]);
    while (block_count)
        mc_memory_free(device, blocks[--block_count]);
    mc_queue_destroy(queue);
}

void expect_failure(mc_status status, mc_status expected, const char *text, const char *file,
                    int line)
{
    cr_assert(status == expected && strstr(mc_last_error(), text),
              "%s:%d: expected %s with \"%s\", got %s with \"%s\"", file, line,
              mc_status_name(expected), text, mc_status_name(status), mc_last_error());
}

bool adapter_is(const char *name)
{
    return strcmp(mc_device_adapter(device), name) == 0;
}

bool supports(mc_capability capability)
{
    return mc_device_supports(device, capability) == MC_OK;
}

void need(mc_capability capability)
{
    if (!supports(capability)) cr_skip_test("%s", mc_last_error());
}

uint64_t device_fact(mc_device_key key)
{
    uint64_t value;
    OK(mc_device_get(device, key, &value));
    return value;
}

bool builds_slowly(void)
{
    return adapter_is("opencl") || adapter_is("cuda");
}

bool simulated(void)
{
    return strstr(mc_device_name(device), "Simulated") != NULL;
}

mc_program *build(const char *source, const char *options)
{
    need(MC_CAN_BUILD);
    cr_assert_lt(program_count, MAX_OWNED);
    OK(mc_program_build(device, source, options, &programs[program_count]));
    return programs[program_count++];
}

void *device_block(size_t size)
{
    cr_assert_lt(block_count, MAX_OWNED);
    OK(mc_memory_alloc(device, MC_MEMORY_DEVICE, size, &blocks[block_count]));
    OK(mc_fill(queue, blocks[block_count], "", 1, size));
    return blocks[block_count++];
}

mc_kernel *kernel_of(mc_program *program, const char *name)
{
    mc_kernel *kernel;
    if (!program) need(MC_CAN_BUILD);
    OK(mc_program_kernel(program, name, &kernel));
    return kernel;
}

void download(void *to, const void *from, size_t size)
{
    OK(mc_copy(queue, to, from, size));
    OK(mc_queue_wait(queue));
}
