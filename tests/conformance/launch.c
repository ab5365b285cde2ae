/* Arguments on their way into kernels. */
#include "fixture.h"

#include <float.h>
#include <math.h>

SUITE(launch);

/* clang-format off */
static const char source[] = SOURCE(
    MC_KERNEL void scalars(MC_GLOBAL int64_t *out, MC_GLOBAL double *reals, int8_t i8, uint8_t u8,
                           short i16, unsigned short u16, int i32, unsigned u32, long long i64,
                           size_t u64, char letter, const bool flag, float single, double real)
    {
        out[0] = i8; out[1] = u8; out[2] = i16; out[3] = u16; out[4] = i32; out[5] = u32;
        out[6] = i64; out[7] = (int64_t)u64; out[8] = letter; out[9] = flag;
        reals[0] = single; reals[1] = real;
    }

    typedef size_t item_count;
    typedef unsigned long long wide;
    MC_KERNEL void aliases(MC_GLOBAL wide *, item_count, wide, bool);
    MC_KERNEL void aliases(MC_GLOBAL wide *out, item_count a, wide b, bool c)
    {
        out[1] = a + b + c;
    }

    MC_KERNEL void nothing(void) {}

    MC_KERNEL void locate(MC_GLOBAL uint64_t *out, const mc_heap_ref heap) { *out = (uint64_t)heap; }

    MC_KERNEL void store(MC_GLOBAL uint32_t *to, uint8_t value, float unused)
    {
        if (to) *to = value;
    }

    MC_KERNEL void many(MC_GLOBAL int *out, int a, int b, int c, int d, int e, int f, int g, int h,
                        int i, int j, int k, int l, int m, int n, int o, int p, int q, int r, int s,
                        int t, int u, int v, int w, int x, int y, int z, int A, int B, int C, int D,
                        int E)
    {
        const int all[31] = {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x,
                             y, z, A, B, C, D, E};
        for (int at = 0; at < 31; at++) out[at] = all[at];
    }
);
/* clang-format on */

Test(launch, every_scalar_type_arrives_at_both_ends_of_its_range)
{
    mc_kernel *kernel = kernel_of(build(source, NULL), "scalars");
    int64_t *out = device_block(10 * sizeof *out);
    double *reals = device_block(2 * sizeof *reals);
    const int64_t ends[2][10] = {
        {INT8_MIN, 0, INT16_MIN, 0, INT32_MIN, 0, INT64_MIN, 0, 0, 0},
        {INT8_MAX, UINT8_MAX, INT16_MAX, UINT16_MAX, INT32_MAX, UINT32_MAX, INT64_MAX, -1, 127, 1},
    };
    for (int end = 0; end < 2; end++) {
        const int64_t *in = ends[end];
        OK(MC_LAUNCH(queue, kernel, 1, 1, out, reals, (int8_t)in[0], (uint8_t)in[1], (short)in[2],
                     in[3], in[4], (unsigned)in[5], (long long)in[6], (size_t)in[7], (char)in[8],
                     (bool)in[9], end ? FLT_MAX : -3, end ? 0.1L : -INFINITY));
        int64_t got[10];
        double got_reals[2];
        download(got, out, sizeof got);
        download(got_reals, reals, sizeof got_reals);
        cr_assert_arr_eq(got, in, sizeof got);
        cr_assert(got_reals[0] == (end ? FLT_MAX : -3) && got_reals[1] == (end ? 0.1 : -INFINITY));
    }

    OK(MC_LAUNCH(queue, kernel, 1, 1, out, reals, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -7, UINT64_MAX));
    double got[2];
    download(got, reals, sizeof got);
    cr_assert(got[0] == -7 && got[1] == 0x1p64);

    FAILS(MC_LAUNCH(queue, kernel, 1, 1, out, reals, -129, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0),
          MC_ERROR_INVALID_ARGUMENT, "(i8): -129 is outside its range, -128 to 127");
    FAILS(MC_LAUNCH(queue, kernel, 1, 1, out, reals, 0, 0, 0, 0, 0, 0, UINT64_MAX, 0, 0, 0, 0, 0),
          MC_ERROR_INVALID_ARGUMENT, "(i64): 18446744073709551615 is outside");
    FAILS(MC_LAUNCH(queue, kernel, 1, 1, out, reals, 0, 0, 0, 0, 0, 0, 0, -1, 0, 0, 0, 0),
          MC_ERROR_INVALID_ARGUMENT, "(u64): -1 is outside");
    FAILS(MC_LAUNCH(queue, kernel, 1, 1, out, reals, 0, 0, 0, 0, 0, 0, 0, 0, 128, 0, 0, 0),
          MC_ERROR_INVALID_ARGUMENT, "(letter): 128 is outside its range, 0 to 127");
    FAILS(MC_LAUNCH(queue, kernel, 1, 1, out, reals, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0),
          MC_ERROR_INVALID_ARGUMENT, "(flag): 2 is outside its range, 0 to 1");
}

Test(launch, typedefs_and_prototypes_mean_the_same_everywhere)
{
    uint64_t got[4];
    uint64_t *out = device_block(sizeof got);
    OK(MC_LAUNCH(queue, kernel_of(build(source, NULL), "aliases"), 1, 1, out, 4 * GIB, GIB, true));
    download(got, out, sizeof got);
    cr_assert_eq(got[1], 5 * GIB + 1);
}

Test(launch, a_heap_arrives_as_its_address)
{
    mc_kernel *locate = kernel_of(build(source, NULL), "locate");
    uint64_t got;
    uint64_t *out = device_block(sizeof got);
    mc_heap *heap;
    OK(mc_heap_create(device, MIB, &heap));
    OK(MC_LAUNCH(queue, locate, 1, 1, out, heap));
    download(&got, out, sizeof got);
    cr_assert_eq(got, (uintptr_t)mc_heap_address(heap));
    FAILS(MC_LAUNCH(queue, locate, 1, 1, out, out), MC_ERROR_INVALID_ARGUMENT,
          "(heap): it takes an mc_heap *, and got a pointer");
    FAILS(MC_LAUNCH(queue, locate, 1, 1, out, (mc_heap *)NULL), MC_ERROR_INVALID_ARGUMENT,
          "the heap is NULL");
    OK(mc_heap_destroy(heap));
}

Test(launch, takes_from_none_to_32_arguments_and_evaluates_each_once)
{
    mc_program *program = build(source, NULL);
    OK(MC_LAUNCH(queue, kernel_of(program, "nothing"), 1, 1));

    int got[31];
    int *out = device_block(sizeof got);
    size_t groups = 1;
    size_t group_size = 1;
    int first = 0;
    OK(MC_LAUNCH(queue, kernel_of(program, "many"), groups++, group_size++, out, first++, 1, 2, 3,
                 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25,
                 26, 27, 28, 29, 30));
    cr_assert(groups == 2 && group_size == 2 && first == 1);
    download(got, out, sizeof got);
    for (int i = 0; i < 31; i++)
        cr_assert_eq(got[i], i);
}

Test(launch, a_refused_or_empty_launch_runs_nothing)
{
    mc_kernel *store = kernel_of(build(source, NULL), "store");
    uint32_t *word = device_block(sizeof *word);
    uint64_t largest_group;
    OK(mc_device_get(device, MC_DEVICE_MAX_GROUP_SIZE, &largest_group));
    const mc_status invalid = MC_ERROR_INVALID_ARGUMENT;

    FAILS(MC_LAUNCH(queue, store, 1, 1, word, 1), invalid, "takes 3 arguments, and got 2");
    FAILS(MC_LAUNCH(queue, store, 1, 1, word, 1, 0, 0), invalid, "kernel=store");
    FAILS(MC_LAUNCH(queue, store, 1, 1, 5, 1, 0), invalid, "1 (to): it takes a pointer");
    FAILS(MC_LAUNCH(queue, store, 1, 1, (mc_heap *)NULL, 1, 0), invalid, "got an mc_heap *");
    FAILS(MC_LAUNCH(queue, store, 1, 1, word, word, 0), invalid, "2 (value): it takes an integer");
    FAILS(MC_LAUNCH(queue, store, 1, 1, word, 1.0, 0), invalid, "got a floating-point number");
    FAILS(MC_LAUNCH(queue, store, 1, 1, word, 256, 0), invalid, "256 is outside");
    FAILS(MC_LAUNCH(queue, store, 1, 1, word, 1, NULL), invalid, "(unused): it takes a number");
    FAILS(MC_LAUNCH(queue, store, 1, 1, word, 1, 1e39), invalid, "outside the range of float");
    FAILS(MC_LAUNCH(queue, store, 1, 0, word, 1, 0), invalid, "group size");
    FAILS(MC_LAUNCH(queue, store, 1, largest_group + 1, word, 1, 0), invalid, "group size");
    FAILS(MC_LAUNCH(queue, store, SIZE_MAX / 2 + 2, 2, word, 1, 0), invalid, "groups");
    FAILS(MC_LAUNCH(queue, NULL, 1, 1), invalid, "kernel is NULL");
    FAILS(MC_LAUNCH(NULL, store, 1, 1, word, 1, 0), invalid, "queue");
    FAILS(mc_launch(queue, store, 1, 1, NULL, 3), invalid, "args is NULL");
    OK(MC_LAUNCH(queue, store, 0, 1, word, 1, 0));
    OK(MC_LAUNCH(queue, store, 1, 1, NULL, 1, 0));

    uint32_t got;
    download(&got, word, sizeof got);
    cr_assert_eq(got, 0);
    OK(MC_LAUNCH(queue, store, 1, 1, word, 9, 0));
    download(&got, word, sizeof got);
    cr_assert_eq(got, 9);
}
