/* The sort family against serial C. Each case is a program to build, so few types stand for all;
 * sort_exhaustive.c has the others. A small tile brings many tiles within reach of a test, and
 * takes a GPU's kernels to CPU devices, where they run without look-back. */
#include <stdlib.h>

#include "algorithm_fixture.h"
#include "sort_model.h"

KERNEL_SUITE(sort);

static sort_data next_data(void)
{
    static unsigned turn;
    return (sort_data)(turn++ % SORT_DATA_KINDS);
}

static void check_around(sort_case sort, size_t edge)
{
    for (size_t n = edge - 1; n <= edge + 1; n++)
        check_sort(sort, next_data(), n);
}

static void check_all_data(sort_case sort, size_t n)
{
    for (sort_data data = 0; data < SORT_DATA_KINDS; data++)
        check_sort(sort, data, n);
}

Test(sort, integer_keys_around_the_default_tiles)
{
    sort_case sort = {.order = mc_ascending(MC_U32)};
    for (size_t n = 0; n < 10; n++)
        check_sort(sort, next_data(), n);
    check_around(sort, 1024);
    check_around(sort, 4096);
    check_around(sort, is_cpu_device() ? 65536 : 5376);
    check_sort(sort, SORT_UNIFORM, simulated() ? 13000 : 1000003);
}

Test(sort, signs_directions_and_bit_ranges)
{
    static const uint32_t ranges[][2] = {{0, 64}, {0, 1},   {63, 64}, {5, 5},  {3, 11},
                                         {7, 24}, {30, 35}, {1, 64},  {64, 64}};
    sort_with_small_tiles();
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        mc_order order = i % 2 ? mc_descending(i % 4 == 1 ? MC_U64 : MC_I64) : mc_ascending(MC_I64);
        sort_case sort = {mc_bit_range(order, ranges[i][0], ranges[i][1]), .value_size = 4};
        check_sort(sort, SORT_UNIFORM, 99);
        check_sort(sort, i % 2 ? SORT_SPECIAL : SORT_UNIFORM, 700);
    }
}

Test(sort, floats_are_stable_and_keep_their_bits)
{
    sort_case sort = floats_with_values();
    sort_with_small_tiles();
    check_all_data(sort, 77);
    check_all_data(sort, 1000);
    sort.order = mc_ascending(MC_F32);
    check_sort(sort, SORT_SPECIAL, 77);
    check_sort(sort, SORT_SPECIAL, 1000);
    sort.order = mc_bit_range(sort.order, 4, 25);
    check_sort(sort, SORT_SPECIAL, 1000);
}

Test(sort, radix_passes_of_whole_groups)
{
    sort_case sort = floats_with_values();
    sort_with_tiles(GROUP_TILES);
    for (size_t edge = 64; edge <= 768; edge += 64)
        check_around(sort, edge);
    /* The step down falls between two tiles, and between two shares. */
    check_all_data(sort, 1536);
    check_sort(sort, SORT_UNIFORM, 9001);
}

Test(sort, halves_with_values_of_any_size_and_alignment)
{
    static const size_t sizes[] = {5, 17, 100, 1000};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        sort_case sort = {mc_ascending(MC_F16), sizes[i], .value_shift = 1};
        check_sort(sort, i % 2 ? SORT_UNIFORM : SORT_SPECIAL, 500);
    }
}

static void check_merging(sort_case sort, size_t tile)
{
    for (size_t n = 2; n < 20; n += 3)
        check_sort(sort, next_data(), n);
    for (size_t tiles = 1; tiles <= 4; tiles++)
        check_around(sort, tiles * tile);
    check_all_data(sort, 5 * tile + 7);
    const size_t counts[] = {0, 1, tile - 1, tile, 3 * tile + 1};
    for (size_t i = 0; i < COUNT_OF(counts) * COUNT_OF(counts); i++)
        check_merge(sort, next_data(), counts[i / COUNT_OF(counts)], counts[i % COUNT_OF(counts)]);
}

Test(sort, custom_orders_in_whole_groups)
{
    sort_with_tiles(GROUP_TILES);
    check_merging(people(8), 192);
    check_sort(people(8), SORT_UNIFORM, 20011);
    check_merge(people(8), SORT_SKEWED, 15000, 5011);
    check_top_k(people(24), SORT_UNIFORM, 1000, 10);
    check_top_k(people(24), SORT_UNIFORM, 1, 1);
    check_sort(people(24), SORT_SKEWED, 1000);
    check_merge(people(24), SORT_SKEWED, 700, 300);
}

Test(sort, custom_orders_in_groups_of_one)
{
    sort_with_tiles(SERIAL_TILES);
    check_merging(people(8), 100);
    for (sort_data data = 0; data < SORT_DATA_KINDS; data++)
        check_top_k(people(8), data, 1000 + data, 1 + 9 * data);
}

Test(sort, merges_of_built_in_keys)
{
    sort_case sort = {.order = mc_bit_range(mc_descending(MC_I16), 2, 16)};
    for (sort_data data = 0; data < SORT_DATA_KINDS; data++)
        check_merge(sort, data, 3000 + 500 * data, 5703);
    sort.order = mc_bit_range(sort.order, 3, 3);
    check_merge(sort, SORT_UNIFORM, 10, 20);
}

/* Segments around each bin's edge, among empty and tiny ones, with items before and after them. */
static void check_segments(sort_case sort, size_t items, size_t tile)
{
    const size_t edges[] = {1, items, 4 * items, 32 * items, tile, 2 * tile, 3 * tile, 5 * tile};
    uint64_t offsets[COUNT_OF(edges) * 3 + 600 + 1] = {3};
    size_t segments = COUNT_OF(offsets) - 1;
    for (size_t i = 0; i < segments; i++) {
        size_t edge = i / 26, length = sort_random() % 3 ? sort_random() % (5 * items) : 0;
        offsets[i + 1] = offsets[i] + (i % 26 ? length : edges[edge / 3] + edge % 3 - 1);
    }
    check_segmented_sort(sort, SORT_UNIFORM, offsets[segments] + 5, offsets, segments);
    check_segmented_sort(sort, SORT_SPECIAL, offsets[segments], offsets, segments);
    for (size_t i = 0; i < COUNT_OF(edges); i++)
        check_segmented_sort(sort, next_data(), edges[i] + 1, (uint64_t[]){0, edges[i] + 1}, 1);
}

Test(sort, segments_in_whole_groups)
{
    sort_with_tiles(GROUP_TILES);
    check_segments(people(8), 3, 192);
}

Test(sort, segments_of_floats)
{
    sort_with_small_tiles();
    check_segments(floats_with_values(), 5, is_cpu_device() ? 100 : 320);
}

Test(sort, one_long_segment_among_empty_ones)
{
    size_t segments = simulated() ? 2000 : 1000000, n = simulated() ? 6000 : 300000;
    uint64_t *offsets = calloc(segments + 1, sizeof *offsets);
    cr_assert_not_null(offsets);
    for (size_t i = segments / 2; i <= segments; i++)
        offsets[i] = n;
    sort_with_small_tiles();
    check_segmented_sort(floats_with_values(), SORT_SKEWED, n, offsets, segments);
    free(offsets);
}

static void check_selection(void)
{
    static const size_t counts[] = {1, 2, 100, 200};
    sort_case sort = floats_with_values();
    for (sort_data data = 0; data < SORT_DATA_KINDS; data++)
        check_top_k(sort, data, 5200 + data, counts[data % COUNT_OF(counts)]);
    check_top_k(sort, SORT_SKEWED, 12000, 1100); /* too many for a CPU's sieve */
    check_top_k(sort, SORT_UNIFORM, 600, 600);
    check_top_k(sort, SORT_UNIFORM, 600, 0);
    sort.order = mc_bit_range(mc_ascending(MC_F32), 3, 13);
    check_top_k(sort, SORT_SKEWED, 5200, 150);
}

Test(sort, top_k_in_whole_groups)
{
    sort_with_tiles(is_cpu_device() ? SERIAL_TILES ",top_k=64x9" : GROUP_TILES);
    check_selection();
}

Test(sort, top_k_in_groups_of_one)
{
    sort_with_tiles(SERIAL_TILES);
    check_selection();
}
