/* Selections and partitions against serial C. */
#include <string.h>

#include "algorithm_fixture.h"

KERNEL_SUITE(algorithm_select);

/* Appends the items whose entry in `parts` is `part`, and gives the new length. */
static size_t append_part(mirror out, size_t length, mirror in, const uint8_t *parts, uint8_t part,
                          size_t n)
{
    for (size_t i = 0; i < n; i++)
        if (parts[i] == part)
            memcpy((char *)out.host + length++ * (in.size / n), (char *)in.host + i * (in.size / n),
                   in.size / n);
    return length;
}

/* An output for `in`. In place it starts as a copy, and is the call's input too. */
static mirror output_for(mirror in, size_t n, size_t size, bool in_place, const void **source)
{
    mirror out = mirror_of(n, size);
    *source = in_place ? out.device : in.device;
    if (!in_place) return out;
    memcpy(out.host, in.host, in.size);
    upload_mirror(out);
    return out;
}

static void expect_parts(mirror out, mirror counts, mirror in, mirror parts, size_t n,
                         uint8_t part_count)
{
    size_t length = 0;
    for (uint8_t part = 0; part < part_count; part++) {
        size_t end = append_part(out, length, in, parts.host, part, n);
        if (part < counts.size / 8) ((uint64_t *)counts.host)[part] = end - length;
        length = end;
    }
    EXPECT(counts);
    EXPECT(out);
}

static void check_flagged(size_t size, size_t n, uint8_t part_count)
{
    mirror in = random_bytes(n, size), flags = mirror_of(n, 1), parts = mirror_of(n, 1);
    static const unsigned percentages[] = {50, 0, 100, 2};
    for (size_t round = 0; round < COUNT_OF(percentages); round++) {
        for (size_t i = 0; i < n; i++) {
            bool kept = draw() % 100 < percentages[round];
            ((uint8_t *)flags.host)[i] = kept << draw() % 8;
            ((uint8_t *)parts.host)[i] = !kept;
        }
        upload_mirror(flags);
        const void *source;
        mirror out = output_for(in, n, size, draw() % 2, &source), count = mirror_of(1, 8);
        OK((part_count == 1 ? mc_select_flagged : mc_partition_flagged)(
            queue, size, source, flags.device, n, out.device, count.device));
        expect_parts(out, count, in, parts, n, part_count);
    }
}

static void check_selection(size_t n)
{
    check_flagged(4, n, 1);
    if (!builds_are_cheap()) return;
    check_flagged(3, n, 1);
    check_flagged(1001, n % 500, 1);
}

Test(algorithm_select, flagged)
{
    for_each_size(check_selection);
}

/* A single tile needs no other scratch, so an empty pool shows it. */
Test(algorithm_select, in_place_takes_no_copy)
{
    if (strcmp(mc_device_adapter(device), "opencl") == 0) cr_skip_test("it has no look-back");
    mc_pool *pool;
    OK(mc_pool_default(device, MC_MEMORY_DEVICE, &pool));
    OK(mc_pool_set(pool, MC_POOL_LIMIT_BYTES, 0));
    uint32_t items[] = {5, 6, 7}, *array = device_block(sizeof items);
    uint8_t *flags = device_block(3);
    OK(mc_copy(queue, array, items, sizeof items));
    OK(mc_copy(queue, flags, (uint8_t[]){0, 1, 1}, 3));
    OK(mc_select_flagged(queue, sizeof *array, array, flags, 3, array, device_block(8)));
    download(items, array, sizeof items);
    cr_assert(items[0] == 6 && items[1] == 7 && items[2] == 7);
}

static void check_partition(size_t n)
{
    check_flagged(12, n, 2);
}

Test(algorithm_select, a_partition_keeps_both_parts_in_order)
{
    for_each_size(check_partition);
}

static void check_predicates(size_t n, uint8_t part_count)
{
    typedef struct {
        int16_t age, tag, rest;
    } person;
    mc_element element = mc_custom_element("person", sizeof(person),
                                           "typedef struct { int16_t age, tag, rest; } person;");
    mirror in = random_bytes(n, sizeof(person)), limit = random_bytes(1, 2),
           parts = mirror_of(n, 1);
    mc_predicate young = mc_custom_predicate(
        element, "return x.age < *(MC_GLOBAL const int16_t *)data;", limit.device);
    mc_predicate even = mc_custom_predicate(element, "return (x.tag + i) % 2 == 0;", NULL);
    for (size_t i = 0; i < n; i++) {
        person x = ((person *)in.host)[i];
        ((uint8_t *)parts.host)[i] =
            x.age < *(int16_t *)limit.host ? 0 : 1 + (part_count == 3 && (x.tag + i) % 2);
    }
    const void *source;
    mirror out = output_for(in, n, sizeof(person), draw() % 2, &source);
    mirror counts = mirror_of(part_count == 3 ? 2 : 1, 8);
    if (part_count == 3)
        OK(mc_partition_three_way(queue, young, even, source, n, out.device, counts.device));
    else
        OK((part_count == 1 ? mc_select_if : mc_partition_if)(queue, young, source, n, out.device,
                                                              counts.device));
    expect_parts(out, counts, in, parts, n, part_count);
}

static void check_each_number_of_parts(size_t n)
{
    for (uint8_t part_count = builds_are_cheap() ? 1 : 3; part_count <= 3; part_count++)
        check_predicates(n, part_count);
}

Test(algorithm_select, by_predicates)
{
    for_each_size(check_each_number_of_parts);
}

static void check_unique(size_t n)
{
    mc_type type = tested_type;
    mirror keys = random_runs(type, n), values = random_bytes(n, 6), parts = mirror_of(n, 1);
    for (size_t i = 0; i < n; i++)
        ((uint8_t *)parts.host)[i] = !starts_run(type, keys.host, i);
    const void *key_source, *value_source;
    mirror out_keys = output_for(keys, n, size_of(type), draw() % 2, &key_source);
    mirror out_values = output_for(values, n, 6, draw() % 2, &value_source);
    mirror count = mirror_of(1, 8);
    OK(mc_unique_by_key(queue, mc_equal(type), key_source, value_source, 6, n, out_keys.device,
                        out_values.device, count.device));
    expect_parts(out_keys, count, keys, parts, n, 1);
    expect_parts(out_values, count, values, parts, n, 1);
    if (!builds_are_cheap()) return;
    out_keys = output_for(keys, n, size_of(type), draw() % 2, &key_source);
    OK(mc_unique(queue, mc_equal(type), key_source, n, out_keys.device, count.device));
    expect_parts(out_keys, count, keys, parts, n, 1);
}

Test(algorithm_select, unique_keeps_the_first_of_each_run)
{
    for_each_type(MC_F16, MC_I64, check_unique);
}
