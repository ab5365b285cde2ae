/* Vectors of signed words: all that quicksort needs to know of AVX-512 and AVX2. */
#ifndef CPU_SORT_VECTOR_H
#define CPU_SORT_VECTOR_H

#include <immintrin.h>
#include <string.h>

#include "word.h"

#if CPU_VECTOR_BYTES == 64
#define VECTOR_BITS 512
#define FOR_WORDS(name) CONCATENATE(_mm512_##name##_epi, WORD_BITS)
typedef __m512i native;
#else
#define VECTOR_BITS 256
typedef __m256i native;
#endif

#define LANES (VECTOR_BITS / WORD_BITS)

#if defined(CPU_SANITIZED)
#define UNROLLED
#elif defined(__clang__)
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 64")
#endif

typedef word vector __attribute__((vector_size(VECTOR_BITS / 8)));

SORT_INLINE vector load(const word *from)
{
    vector loaded;
    memcpy(&loaded, from, sizeof loaded);
    return loaded;
}

SORT_INLINE void store(word *to, vector stored)
{
    memcpy(to, &stored, sizeof stored);
}

SORT_INLINE vector broadcast(word value)
{
    return (vector){0} + value;
}

SORT_INLINE vector lane_numbers(void)
{
    static const word numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load(numbers);
}

/* Picks lanes by constant numbers, of which those from LANES up mean the second vector. */
SORT_INLINE vector pick(vector first, vector second, vector numbers)
{
#ifndef __clang__
    return __builtin_shuffle(first, second, numbers);
#elif CPU_VECTOR_BYTES == 64
    return (vector)FOR_WORDS(permutex2var)((native)first, (native)numbers, (native)second);
#else
    native halves =
        (native)(WORD_BITS == 32 ? numbers : numbers * (word)0x200000002 + (word)0x100000000);
    return (vector)_mm256_blendv_epi8(_mm256_permutevar8x32_epi32((native)first, halves),
                                      _mm256_permutevar8x32_epi32((native)second, halves),
                                      (native)(numbers >= LANES));
#endif
}

/* Each port has these:
 *   lesser, greater   per lane
 *   lesser_or_greater the greater in lanes whose number has `bit`, else the lesser
 *   load_some         the first `count` lanes, which may be none or more than all, then `padding`
 *   store_some        likewise
 *   count_equal       adds one to the counts of the lanes that are equal
 *   lanes_above       a set of lanes, with MASK_BITS_PER_LANE bits for each
 *   set_apart         the lanes outside the set, in their order, and then those in it */
#if CPU_VECTOR_BYTES == 64

#define MASK_BITS_PER_LANE 1

SORT_INLINE vector lesser(vector first, vector second)
{
    return (vector)FOR_WORDS(min)((native)first, (native)second);
}

SORT_INLINE vector greater(vector first, vector second)
{
    return (vector)FOR_WORDS(max)((native)first, (native)second);
}

SORT_INLINE vector lesser_or_greater(vector first, vector second, int bit)
{
    unsigned lanes = 0xffffU / ((1U << bit) + 1) << bit;
    return (vector)FOR_WORDS(mask_max)((native)lesser(first, second), lanes, (native)first,
                                       (native)second);
}

SORT_INLINE vector count_equal(vector counts, vector first, vector second)
{
    unsigned lanes = CONCATENATE(FOR_WORDS(cmpeq), _mask)((native)first, (native)second);
    return (vector)FOR_WORDS(mask_add)((native)counts, lanes, (native)counts, (native)broadcast(1));
}

SORT_INLINE unsigned lanes_above(vector values, vector limit)
{
    return CONCATENATE(FOR_WORDS(cmpgt), _mask)((native)values, (native)limit);
}

SORT_INLINE vector load_some(const word *from, word count, vector padding)
{
    unsigned lanes = lanes_above(broadcast(count), lane_numbers());
    return (vector)FOR_WORDS(mask_loadu)((native)padding, lanes, from);
}

SORT_INLINE void store_some(word *to, word count, vector stored)
{
    FOR_WORDS(mask_storeu)(to, lanes_above(broadcast(count), lane_numbers()), (native)stored);
}

SORT_INLINE vector set_apart(vector values, unsigned set)
{
#if WORD_BITS == 32
    vector above = (vector)_mm512_maskz_compress_epi32(set, (native)values);
    native reversed = (native)pick(above, above, LANES - 1 - lane_numbers());
    return (vector)_mm512_mask_compress_epi32(reversed, _knot_mask16(set), (native)values);
#else
    native order = _mm512_cvtepu8_epi64(_mm_loadu_si64(&sort_lane_orders[set]));
    return (vector)_mm512_permutexvar_epi64(order, (native)values);
#endif
}

#else

#define MASK_BITS_PER_LANE (WORD_BITS / 32)

SORT_INLINE vector choose(vector condition, vector if_set, vector if_clear)
{
    return (vector)_mm256_blendv_epi8((native)if_clear, (native)if_set, (native)condition);
}

SORT_INLINE vector lesser(vector first, vector second)
{
    if (WORD_BITS == 64) return choose(first > second, second, first);
    return (vector)_mm256_min_epi32((native)first, (native)second);
}

SORT_INLINE vector greater(vector first, vector second)
{
    if (WORD_BITS == 64) return choose(first > second, first, second);
    return (vector)_mm256_max_epi32((native)first, (native)second);
}

SORT_INLINE vector lesser_or_greater(vector first, vector second, int bit)
{
    vector has_bit = (lane_numbers() & bit) != 0;
    if (WORD_BITS == 64) return choose((first > second) ^ has_bit, second, first);
    return pick(lesser(first, second), greater(first, second), lane_numbers() + (has_bit & LANES));
}

SORT_INLINE vector count_equal(vector counts, vector first, vector second)
{
    return counts - (first == second);
}

SORT_INLINE unsigned lanes_above(vector values, vector limit)
{
    return (unsigned)_mm256_movemask_ps((__m256)(values > limit));
}

SORT_INLINE vector load_some(const word *from, word count, vector padding)
{
    vector wanted = lane_numbers() < count;
    return choose(wanted, (vector)_mm256_maskload_epi32((const int *)from, (native)wanted),
                  padding);
}

SORT_INLINE void store_some(word *to, word count, vector stored)
{
    _mm256_maskstore_epi32((int *)to, (native)(lane_numbers() < count), (native)stored);
}

SORT_INLINE vector set_apart(vector values, unsigned set)
{
    native order = _mm256_cvtepu8_epi32(_mm_loadu_si64(&sort_lane_orders[set]));
    return (vector)_mm256_permutevar8x32_epi32((native)values, order);
}

#endif

#endif
