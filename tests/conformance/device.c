#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fixture.h"

SUITE(devices);

Test(devices, the_suite_runs_on_the_adapter_that_was_asked_for)
{
    const char *asked = getenv("MC_ADAPTERS");
    cr_assert_str_not_empty(mc_device_name(device));
    if (asked && *asked) cr_assert_not_null(strstr(asked, mc_device_adapter(device)));
}

Test(devices, the_default_is_the_first_listed)
{
    mc_device *first;
    size_t count;
    OK(mc_device_list(&first, 1, &count));
    cr_assert_geq(count, 1);
    cr_assert_eq(first, device);
}

Test(devices, describe_themselves)
{
    static const mc_device_key positive[] = {MC_DEVICE_COMPUTE_UNITS, MC_DEVICE_WARP_SIZE,
                                             MC_DEVICE_MAX_GROUP_SIZE, MC_DEVICE_TOTAL_BYTES,
                                             MC_DEVICE_MAX_ALLOCATION_BYTES};
    uint64_t value;
    for (size_t i = 0; i < sizeof positive / sizeof *positive; i++) {
        OK(mc_device_get(device, positive[i], &value));
        cr_assert_gt(value, 0, "key %d", positive[i]);
    }
    OK(mc_device_get(device, MC_DEVICE_PAGE_BYTES, &value));
    cr_assert_eq(value != 0, supports(MC_CAN_MAP_PAGES));
    OK(mc_device_get(device, MC_DEVICE_IS_HOST, &value));
    cr_assert(!value || device_fact(MC_DEVICE_TYPE) == MC_DEVICE_CPU);
    cr_assert(value || strcmp(mc_device_adapter(device), "native_cpu") != 0);
    FAILS(mc_device_get(device, (mc_device_key)1000, &value), MC_ERROR_INVALID_ARGUMENT, "1000");
    FAILS(mc_device_get(device, MC_DEVICE_TYPE, NULL), MC_ERROR_INVALID_ARGUMENT, "NULL");
}

/* Tests skip what a device lacks, so without this one a lost compiler would pass for success. */
Test(devices, have_the_capabilities_that_are_claimed)
{
    static const char *const names[] = {
        [MC_CAN_BUILD] = "build",
        [MC_CAN_HOST_MEMORY] = "host_memory",
        [MC_CAN_SHARED_MEMORY] = "shared_memory",
        [MC_CAN_REPORT_FREE_BYTES] = "report_free_bytes",
        [MC_CAN_MAP_PAGES] = "map_pages",
        [MC_CAN_SHARE] = "share",
        [MC_CAN_WRAP] = "wrap",
        [MC_CAN_CAPTURE] = "capture",
        [MC_CAN_ADVISE] = "advise",
        [MC_CAN_PLACE] = "place",
    };
    char claims[256];
    snprintf(claims, sizeof claims, "%s", getenv("MC_TEST_CLAIMS") ?: "build");
    for (char *rest = claims, *claim; (claim = strtok_r(rest, ", ", &rest));) {
        size_t capability = 0;
        for (; strcmp(claim, names[capability]) != 0; capability++)
            cr_assert_lt(capability + 1, sizeof names / sizeof *names, "%s is no capability",
                         claim);
        OK(mc_device_supports(device, (mc_capability)capability));
    }
}
