/* Calls from an exit handler that runs after the driver's static destructors, and from a destructor
 * function, with a launch still queued when main returns. */
#include <CL/cl.h>
#include <mc/mc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SOURCE \
    "#include <mc/kernel.h>\n" \
    "MC_KERNEL void add(MC_GLOBAL uint32_t *sum, uint32_t amount) { mc_atomic_add(sum, amount); " \
    "}\n"

static mc_device *device;
static mc_queue *queue;
static mc_program *program;
static mc_kernel *add;
static void *sum;
static uint32_t expected;
static bool is_pocl;

#define REQUIRE(condition) require(condition, #condition)

static void require(bool holds, const char *condition)
{
    if (holds) return;
    (void)fprintf(stderr, "failed: %s\nlast error: %s\n", condition, mc_last_error());
    _exit(EXIT_FAILURE);
}

static bool refused_for_exit(mc_status status)
{
    return status != MC_OK && strstr(mc_last_error(), "exiting");
}

/* With other drivers than PoCL, a clear refusal is right too. */
static bool ends_well(mc_status status)
{
    return status == MC_OK || (!is_pocl && refused_for_exit(status));
}

static mc_status add_one_per_item(uint32_t group_size)
{
    mc_status status = MC_LAUNCH(queue, add, 1, group_size, sum, 1);
    if (status == MC_OK) expected += group_size;
    return status;
}

static void check_sum(void)
{
    uint32_t found;
    mc_status status = mc_copy(queue, &found, sum, sizeof found);
    REQUIRE(status == MC_OK ? found == expected : ends_well(status));
}

static void work_during_exit(void)
{
    mc_program *late;
    REQUIRE(ends_well(add_one_per_item(2)));
    REQUIRE(refused_for_exit(add_one_per_item(4))); /* PoCL would compile for the new size */
    REQUIRE(refused_for_exit(mc_program_build(device, SOURCE, "-DLATE", &late)));
    check_sum();
}

__attribute__((destructor)) static void clean_up_last(void)
{
    mc_queue *another;
    check_sum();
    REQUIRE(ends_well(mc_queue_create(device, &another)));
    REQUIRE(ends_well(mc_free(queue, sum)));
    REQUIRE(ends_well(mc_program_destroy(program)));
    REQUIRE(ends_well(mc_queue_destroy(another)) && ends_well(mc_queue_destroy(queue)));
}

static void identify_driver(void)
{
    void *id;
    char version[256];
    REQUIRE(mc_device_native(device, NULL, &id) == MC_OK);
    REQUIRE(clGetDeviceInfo(id, CL_DEVICE_VERSION, sizeof version, version, NULL) == CL_SUCCESS);
    is_pocl = strcasestr(version, "pocl");
}

int main(void)
{
    REQUIRE(atexit(work_during_exit) == 0);
    REQUIRE(mc_device_default(&device) == MC_OK && mc_queue_create(device, &queue) == MC_OK);
    identify_driver();
    REQUIRE(mc_program_build(device, SOURCE, NULL, &program) == MC_OK);
    REQUIRE(mc_program_kernel(program, "add", &add) == MC_OK);
    REQUIRE(mc_alloc(queue, sizeof expected, &sum) == MC_OK);
    REQUIRE(mc_fill(queue, sum, &expected, sizeof expected, sizeof expected) == MC_OK);
    REQUIRE(add_one_per_item(2) == MC_OK);
    return EXIT_SUCCESS;
}
