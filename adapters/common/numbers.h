/* Arithmetic on sizes and counts. */
#ifndef KIT_NUMBERS_H
#define KIT_NUMBERS_H

#include <stddef.h>
#include <stdint.h>

#define KIT_COUNT(array) (sizeof(array) / sizeof *(array))

static inline size_t kit_smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t kit_larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t kit_divide_up(size_t count, size_t unit)
{
    return count / unit + (count % unit != 0);
}

static inline uintptr_t kit_round_up(uintptr_t value, size_t power_of_two)
{
    return (value + power_of_two - 1) & ~(power_of_two - 1);
}

#endif
