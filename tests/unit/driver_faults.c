/* The kit's recovery when a driver call fails, shown on the simulated CUDA driver. */
#include <string.h>

#include "../conformance/fixture.h"
#include "../doubles/control.h"

SUITE(driver_faults);

enum { CUDA_OUT_OF_MEMORY = 2 };

static unsigned failures;

/* Only one driver call fails, so the second try must succeed. */
#define RETRY(call) \
    do { \
        if ((call) == MC_OK) break; \
        failures++; \
        OK(call); \
    } while (0)

static void use_memory_and_pages(size_t page)
{
    void *block;
    void *base;
    char got[13] = "";
    RETRY(mc_memory_alloc(device, MC_MEMORY_DEVICE, 12, &block));
    RETRY(mc_address_reserve(device, 4 * page, &base));
    RETRY(mc_address_map(device, base, 2 * page));
    RETRY(mc_fill(queue, base, "abc", 3, 12));
    RETRY(mc_copy_2d(queue, block, 4, base, 3, 3, 3));
    RETRY(mc_fill_2d(queue, (char *)block + 3, 4, "-", 1, 1, 3));
    RETRY(mc_address_unmap(device, base, page));
    RETRY(mc_address_unmap(device, (char *)base + page, page));
    RETRY(mc_address_release(device, base));
    RETRY(mc_copy(queue, got, block, 12));
    RETRY(mc_memory_free(device, block));
    cr_assert_str_eq(got, "abc-abc-abc-");
}

Test(driver_faults, each_call_succeeds_afterwards_and_nothing_leaks)
{
    static const char *const functions[] = {
        "cuMemAlloc", "cuMemFree",      "cuMemAddressReserve", "cuMemAddressFree",    "cuMemCreate",
        "cuMemMap",   "cuMemSetAccess", "cuMemUnmap",          "cuStreamSynchronize",
    };
    uint64_t page;
    OK(mc_device_get(device, MC_DEVICE_PAGE_BYTES, &page));
    const mc_doubles_objects before = mc_doubles_live();
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        uint64_t calls = mc_doubles_calls(functions[i]);
        use_memory_and_pages(page);
        calls = mc_doubles_calls(functions[i]) - calls;
        cr_assert_gt(calls, 0, "%s", functions[i]);
        for (uint64_t nth = 1; nth <= calls; nth++) {
            mc_doubles_fail(functions[i], nth, CUDA_OUT_OF_MEMORY);
            use_memory_and_pages(page);
            const mc_doubles_objects after = mc_doubles_live();
            cr_assert(memcmp(&before, &after, sizeof before) == 0, "%s %lu", functions[i], nth);
        }
    }
    cr_assert_gt(failures, 5);
}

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
