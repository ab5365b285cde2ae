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
    FAILS(mc_device_get(device, (mc_device_key)1000, &value), MC_ERROR_INVALID_ARGUMENT, "1000");
    FAILS(mc_device_get(device, MC_DEVICE_TYPE, NULL), MC_ERROR_INVALID_ARGUMENT, "NULL");
}
