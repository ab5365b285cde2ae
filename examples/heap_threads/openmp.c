/* A heap in OpenMP loops. Each number gets the list of its divisors, grown as they are found. */
#include <err.h>
#include <mc/kernel.h>
#include <mc/mc.h>
#include <stdio.h>

#define CHECK(call) ((call) == MC_OK ? (void)0 : errx(1, "%s", mc_last_error()))

enum { LIMIT = 10000, PERFECT_TOTAL = 6 + 28 + 496 + 8128 };

typedef struct {
    uint32_t *values;
    size_t count;
} list;

static void append(mc_heap_ref heap, list *to, uint32_t value)
{
    to->values = mc_heap_realloc(heap, to->values, (to->count + 1) * sizeof value);
    if (!to->values) errx(1, "the heap is full");
    to->values[to->count++] = value;
}

int main(void)
{
    mc_device *cpu;
    mc_heap *heap;
    CHECK(mc_device_find("native_cpu", 0, &cpu));
    CHECK(mc_heap_create(cpu, 4 << 20, &heap));
    mc_heap_ref ref = mc_heap_address(heap);

    static list divisors[LIMIT];
#pragma omp parallel for schedule(dynamic, 16)
    for (uint32_t number = 2; number < LIMIT; number++)
        for (uint32_t divisor = 1; divisor <= number / 2; divisor++)
            if (number % divisor == 0) append(ref, &divisors[number], divisor);

    /* Another schedule, so threads free what others allocated. */
    uint32_t perfect_total = 0, wrong = 0;
#pragma omp parallel for schedule(static) reduction(+ : perfect_total, wrong)
    for (uint32_t number = 2; number < LIMIT; number++) {
        uint32_t sum = 0;
        for (size_t i = 0; i < divisors[number].count; i++) {
            sum += divisors[number].values[i];
            wrong += number % divisors[number].values[i] != 0;
        }
        if (sum == number) perfect_total += number;
        mc_heap_free(ref, divisors[number].values);
    }

    uint64_t left;
    CHECK(mc_heap_get(heap, MC_HEAP_LIVE_BLOCKS, &left));
    CHECK(mc_heap_destroy(heap));
    printf("the perfect numbers below %d add up to %u; %u wrong divisors, %zu blocks left\n", LIMIT,
           perfect_total, wrong, (size_t)left);
    return perfect_total == PERFECT_TOTAL && wrong == 0 && left == 0 ? 0 : 1;
}
