/* Calls from an exit handler that runs after the driver's static destructors, and from a destructor
 * function, with a launch still queued when main returns. */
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

#define REQUIRE(condition) require(condition, #condition)

static void require(bool holds, const char *condition)
{
    if (holds) return;
    (void)fprintf(stderr, "failed: %s\nlast error: %s\n", condition, mc_last_error());
    _exit(EXIT_FAILURE);
}

static bool refused_for_exit(mc_status status)
{
    return status == MC_ERROR_UNSUPPORTED && strstr(mc_last_error(), "exiting");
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
    REQUIRE(mc_copy(queue, &found, sum, sizeof found) == MC_OK && found == expected);
}

static void work_during_exit(void)
{
    mc_program *late;
    REQUIRE(add_one_per_item(2) == MC_OK);
    mc_status new_size = add_one_per_item(4); /* some drivers compile for it */
    REQUIRE(new_size == MC_OK || refused_for_exit(new_size));
    REQUIRE(refused_for_exit(mc_program_build(device, SOURCE, "-DLATE", &late)));
    check_sum();
}

__attribute__((destructor)) static void clean_up_last(void)
{
    mc_queue *another;
    check_sum();
    REQUIRE(mc_queue_create(device, &another) == MC_OK);
    REQUIRE(mc_free(another, sum) == MC_OK);
    REQUIRE(mc_program_destroy(program) == MC_OK);
    REQUIRE(mc_queue_destroy(another) == MC_OK && mc_queue_destroy(queue) == MC_OK);
}

int main(void)
{
    REQUIRE(atexit(work_during_exit) == 0);
    REQUIRE(mc_device_default(&device) == MC_OK && mc_queue_create(device, &queue) == MC_OK);
    REQUIRE(mc_program_build(device, SOURCE, NULL, &program) == MC_OK);
    REQUIRE(mc_program_kernel(program, "add", &add) == MC_OK);
    REQUIRE(mc_alloc(queue, sizeof expected, &sum) == MC_OK);
    REQUIRE(mc_fill(queue, sum, &expected, sizeof expected, sizeof expected) == MC_OK);
    REQUIRE(add_one_per_item(2) == MC_OK);
    return EXIT_SUCCESS;
}
