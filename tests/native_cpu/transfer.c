/* Transfers that are large enough to be cut into pieces for the workers. */
#include <stdlib.h>
#include <string.h>

#include "fixture.h"

#define BYTES (6 * MIB)

static uint8_t *to, *from, *expected;

static void set_up(void)
{
    setenv("MC_CPU_THREADS", "3", 1);
    open_device();
    to = device_block(BYTES);
    from = device_block(BYTES);
    expected = device_block(BYTES);
    for (size_t i = 0; i < BYTES; i++)
        from[i] = (uint8_t)(i % 251 + 1);
}

TestSuite(large_transfers, .init = set_up, .fini = close_device);

Test(large_transfers, copy_every_row_and_nothing_between)
{
    const size_t widths[] = {5 * MIB + 3, 256 * KIB + 1, 256 * KIB, 256 * KIB - 1, 1000, 3};
    for (size_t i = 0; i < sizeof widths / sizeof *widths; i++) {
        size_t width = widths[i], height = (BYTES - 1) / (width + 2);
        OK(mc_copy_2d(queue, to + 1, width + 2, from, width + 1, width, height));
        for (size_t row = 0; row < height; row++)
            memcpy(expected + 1 + row * (width + 2), from + row * (width + 1), width);
        cr_assert_eq(memcmp(to, expected, BYTES), 0, "width %zu", width);
    }
}

Test(large_transfers, fill_keeps_the_pattern_in_step)
{
    for (size_t pattern_size = 1; pattern_size <= 4; pattern_size *= 2) {
        for (size_t offset = pattern_size; offset <= 2 * pattern_size; offset += pattern_size) {
            size_t size = 2 * MIB + 3 * offset;
            OK(mc_fill(queue, to + offset, from + offset, pattern_size, size));
            for (size_t i = 0; i < size; i++)
                expected[offset + i] = from[offset + i % pattern_size];
            cr_assert_eq(memcmp(to, expected, BYTES), 0, "%zu at %zu", pattern_size, offset);
        }
    }
}
