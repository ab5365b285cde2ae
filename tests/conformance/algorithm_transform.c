/* Transforms, adjacent differences and batched copies against serial C. */
#include <math.h>
#include <string.h>

#include "algorithm_fixture.h"

KERNEL_SUITE(algorithm_transform);

static void check_transform(size_t n)
{
    mirror items = random_bytes(n, 4);
    mc_element word = mc_scalar(MC_U32);
    word.source = "MC_FUNCTION uint32_t square(uint32_t x) { return x * x; }";
    OK(mc_transform(queue, mc_custom_map(word, word, "return square(x) + (uint32_t)i;", NULL),
                    items.device, n, items.device));
    for (uint32_t i = 0, *item = items.host; i < n; i++)
        item[i] = item[i] * item[i] + i;
    EXPECT(items);
}

Test(algorithm_transform, in_place_with_a_helper)
{
    for_each_size(check_transform);
}

/* Every 16-bit float, times a factor that makes ties, subnormals and overflow. */
static void check_rounding(mc_type type)
{
    static const float factors[] = {1.5f, 0.3125f};
    mirror in = mirror_of(1 << 16, 2), out = mirror_of(1 << 16, 2), factor = mirror_of(1, 4);
    for (size_t i = 0; i < 1 << 16; i++) {
        ((uint16_t *)in.host)[i] = (uint16_t)i;
        if (isnan(get(type, in.host, i))) ((uint16_t *)in.host)[i] = 0;
    }
    upload_mirror(in);
    for (size_t round = 0; round < COUNT_OF(factors); round++) {
        OK(mc_copy(queue, factor.device, &factors[round], sizeof *factors));
        mc_map scale = mc_custom_map(mc_scalar(type), mc_scalar(type),
                                     "return x * *(MC_GLOBAL const float *)data;", factor.device);
        OK(mc_transform(queue, scale, in.device, 1 << 16, out.device));
        for (size_t i = 0; i < 1 << 16; i++)
            put(type, out.host, i, (float)get(type, in.host, i) * factors[round]);
        EXPECT(out);
    }
    free_mirrors();
}

Test(algorithm_transform, half_floats_round_to_nearest_even)
{
    check_rounding(MC_F16);
    if (builds_are_cheap()) check_rounding(MC_BF16);
}

static void check_differences(size_t n)
{
    mc_type type = tested_type;
    size_t size = size_of(type);
    for (int variant = 0; variant < 4; variant++) {
        bool right = variant & 1;
        mirror in = random_numbers(type, n, false), out = mirror_of(n, size);
        OK(mc_copy(queue, out.device, in.device, in.size));
        OK(mc_adjacent_transform(queue, mc_scalar(type), NULL, (mc_neighbour)right,
                                 variant & 2 ? out.device : in.device, n, out.device));
        for (size_t i = 0; i < n; i++) {
            size_t other = right ? i + 1 : i - 1;
            number difference = get(type, in.host, i) - (other < n ? get(type, in.host, other) : 0);
            put(type, out.host, i, difference < -0x1p63L ? difference + 0x1p64L : difference);
        }
        EXPECT(out);
    }
}

Test(algorithm_transform, differences_to_either_side)
{
    for_each_type(MC_I16, MC_F64, check_differences);
}

static void check_copies(size_t n)
{
    size_t count = n % 2 ? n / 8 : n % 7, total = 0;
    mirror list = mirror_of(count, sizeof(mc_batched_copy));
    mc_batched_copy *copies = list.host;
    for (size_t i = 0; i < count; i++)
        total += (copies[i].size = draw() % (count > 7 && draw() % 99 ? 70 : 30000)) + 4;
    mirror from = random_bytes(total, 1), to = mirror_of(total, 1);
    for (size_t i = 0, at = 0; i < count; i++) {
        size_t source = draw() % 2 ? at : draw() % (total - copies[i].size);
        copies[i].to = (char *)to.device + at;
        copies[i].from = (char *)from.device + source;
        memcpy((char *)to.host + at, (char *)from.host + source, copies[i].size);
        at += copies[i].size + draw() % 4;
    }
    upload_mirror(list);
    OK(mc_copy_batch(queue, list.device, count));
    EXPECT(to);
}

Test(algorithm_transform, batched_copies_of_any_size_and_alignment)
{
    for_each_size(check_copies);
}
