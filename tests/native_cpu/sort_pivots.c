/* Quicksort's guard against misleading samples, which no ordinary input sets off. */
#include <stdlib.h>

#include "algorithms/paths.h"
#include "algorithms/sort/kernels.h"
#include "fixture.h"

#define KEY_COUNT 5000

cpu_path cpu_chosen_path;

static int compare(const void *first, const void *second)
{
    int64_t a = *(const int64_t *)first, b = *(const int64_t *)second;
    return (a > b) - (a < b);
}

static void check_without_samples(cpu_path path, uint32_t size, uint32_t patience)
{
    static int64_t wide[KEY_COUNT], expected[KEY_COUNT];
    static int32_t narrow[KEY_COUNT];
    for (uint64_t i = 0; i < KEY_COUNT; i++) {
        int64_t key = i % 7 ? (int64_t)(i * i * 0x9e3779b97f4a7c15) >> i % 64 : INT64_MAX;
        wide[i] = key;
        narrow[i] = (int32_t)key;
        expected[i] = size == 8 ? wide[i] : narrow[i];
    }
    qsort(expected, KEY_COUNT, sizeof *expected, compare);
    sort_span span = sort_span_of(size == 8 ? (void *)wide : narrow, KEY_COUNT, size, 0, 0);
    span.patience = patience;
    cpu_chosen_path = path;
    sort_kernels_for(size)->quicksort(&span);
    size_t right = 0;
    while (right < KEY_COUNT && expected[right] == (size == 8 ? wide[right] : narrow[right]))
        right++;
    cr_assert_eq(right, KEY_COUNT, "path %d, %u bytes, patience %u", path, size, patience);
}

Test(sort, pivots_that_halve_the_bounds)
{
    if (!__builtin_cpu_supports("avx2")) cr_skip_test("this processor has no quicksort");
    cpu_path widest = __builtin_cpu_supports("avx512vl") ? CPU_AVX512 : CPU_AVX2;
    for (cpu_path path = CPU_AVX2; path <= widest; path++)
        for (uint32_t i = 0; i < 4; i++)
            check_without_samples(path, i % 2 ? 8 : 4, i / 2);
}
