/* The kit's recovery when a driver call fails, shown on the simulated CUDA driver. */
#include "../doubles/control.h"
#include "fixture.h"

SUITE(driver_faults);

enum { CUDA_OUT_OF_MEMORY = 2 };

Test(driver_faults, running_out_of_memory_once_is_not_reported)
{
    uint64_t page;
    void *base;
    OK(mc_device_get(device, MC_DEVICE_PAGE_BYTES, &page));
    OK(mc_address_reserve(device, page, &base));
    mc_doubles_fail("cuMemCreate", 1, CUDA_OUT_OF_MEMORY);
    OK(mc_address_map(device, base, page));
    cr_assert_eq(mc_doubles_calls("cuMemCreate"), 2);
    OK(mc_address_unmap(device, base, page));
    OK(mc_address_release(device, base));

    mc_doubles_fail("cuMemAlloc", 1, CUDA_OUT_OF_MEMORY);
    cr_assert_not_null(device_block(1));
    cr_assert_eq(mc_doubles_calls("cuMemAlloc"), 2);
}

Test(driver_faults, a_2d_fill_takes_far_fewer_calls_than_rows)
{
    void *image = device_block(16 * KIB * 32);
    uint64_t before = mc_doubles_calls(NULL);
    OK(mc_fill_2d(queue, image, 32, "abcdefgh", 8, 24, 16 * KIB));
    cr_assert_lt(mc_doubles_calls(NULL) - before, 16 * KIB / 20);
}
