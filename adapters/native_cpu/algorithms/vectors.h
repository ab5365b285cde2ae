/* What the files that end in _path.c need of a vector unit beyond the compilers' operators. */
#ifndef CPU_VECTORS_H
#define CPU_VECTORS_H

#include <string.h>

#include "paths.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

/* For functions that take a constant, such as an item's size, and are meant to be compiled anew for
 * each of its values. Under a sanitizer that would only make the build slow. */
#ifdef CPU_SANITIZED
#define SPECIALISED static inline
#else
#define SPECIALISED static inline __attribute__((always_inline))
#endif

#define VECTOR_OF(type) type __attribute__((vector_size(CPU_VECTOR_BYTES)))
#define WORDS (CPU_VECTOR_BYTES / 4)
#define CACHE_LINE 64

/* Holds lanes of any type. Functions that care take the lanes' size, which is 4 or 8. */
typedef VECTOR_OF(uint32_t) vector;

static inline vector load(const void *from)
{
    vector loaded;
    memcpy(&loaded, from, sizeof loaded);
    return loaded;
}

static inline void store(void *to, vector stored)
{
    memcpy(to, &stored, sizeof stored);
}

static inline vector word_numbers(void)
{
    static const uint32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load(numbers);
}

SPECIALISED vector splat(size_t size, uint64_t bits)
{
    return size == 4 ? (vector){0} + (uint32_t)bits : (vector)((VECTOR_OF(uint64_t)){0} + bits);
}

SPECIALISED uint64_t first_lane(size_t size, vector lanes)
{
    return size == 4 ? lanes[0] : ((VECTOR_OF(uint64_t))lanes)[0];
}

/* Each word of `mask` is all ones for `yes`, or zero. */
static inline vector choose(vector mask, vector yes, vector no)
{
    return (yes & mask) | (no & ~mask);
}

/* Bit i of `lanes` picks lane i of `yes`. */
SPECIALISED vector blend(size_t size, uint32_t lanes, vector yes, vector no)
{
#if CPU_VECTOR_BYTES == 64
    return (vector)(size == 4 ? _mm512_mask_mov_epi32((__m512i)no, (__mmask16)lanes, (__m512i)yes)
                              : _mm512_mask_mov_epi64((__m512i)no, (__mmask8)lanes, (__m512i)yes));
#else
    vector own_bit = splat(4, 1) << (size == 4 ? word_numbers() : word_numbers() >> 1);
    return choose((vector)((own_bit & lanes) == own_bit), yes, no);
#endif
}

/* Word i of the result is word `from[i]`, modulo their number. */
SPECIALISED vector permute(vector words, vector from)
{
#if CPU_VECTOR_BYTES == 64
    return (vector)_mm512_permutexvar_epi32((__m512i)from, (__m512i)words);
#elif CPU_VECTOR_BYTES == 32
    return (vector)_mm256_permutevar8x32_epi32((__m256i)words, (__m256i)from);
#else
    from &= WORDS - 1;
    return (vector){words[from[0]], words[from[1]], words[from[2]], words[from[3]]};
#endif
}

/* Moves each lane up by `distance` lanes, and the highest ones round to the bottom. */
SPECIALISED vector rotate(size_t size, vector lanes, unsigned distance)
{
    return permute(lanes, word_numbers() - distance * (unsigned)(size / 4));
}

SPECIALISED vector splat_last(size_t size, vector lanes)
{
    return permute(lanes, word_numbers() | (WORDS - (unsigned)(size / 4)));
}

/* These two touch only `bytes` bytes, less than a vector. The other lanes are those of `rest`. */
static inline vector load_part(const void *from, size_t bytes, vector rest)
{
#if CPU_VECTOR_BYTES == 64
    return (vector)_mm512_mask_loadu_epi8((__m512i)rest, (UINT64_C(1) << bytes) - 1, from);
#else
    memcpy(&rest, from, bytes);
    return rest;
#endif
}

static inline void store_part(void *to, size_t bytes, vector stored)
{
#if CPU_VECTOR_BYTES == 64
    _mm512_mask_storeu_epi8(to, (UINT64_C(1) << bytes) - 1, (__m512i)stored);
#else
    memcpy(to, &stored, bytes);
#endif
}

/* Stores to an aligned place without reading it into the cache first. Other threads may not see it
 * before finish_streaming. Arm's cores notice whole lines being written by themselves. */
static inline void stream(void *to, vector stored)
{
#if CPU_VECTOR_BYTES == 64
    _mm512_stream_si512(to, (__m512i)stored);
#elif CPU_VECTOR_BYTES == 32
    _mm256_stream_si256(to, (__m256i)stored);
#elif defined(__x86_64__)
    _mm_stream_si128(to, (__m128i)stored);
#else
    store(to, stored);
#endif
}

static inline void finish_streaming(void)
{
#if defined(__x86_64__)
    _mm_sfence();
#endif
}

/* A loop that takes turns with others over short blocks prefetches its next block. */
#define PREFETCH_BYTES 4096

/* The address need not be valid. */
static inline void prefetch(const void *base, size_t offset)
{
    __builtin_prefetch((const void *)((uintptr_t)base + offset), 0, 2);
}

/* Flags are taken in groups, as the bits of one word. */
#define GROUP 64

/* A bit for each of a vector's worth of flags that is not zero. */
static inline uint64_t bits_of_vector(vector flags)
{
#if CPU_VECTOR_BYTES == 64
    return _mm512_test_epi8_mask((__m512i)flags, (__m512i)flags);
#elif CPU_VECTOR_BYTES == 32
    return (uint32_t)~_mm256_movemask_epi8((__m256i)((VECTOR_OF(uint8_t))flags == 0));
#else
    /* The product gathers the lowest bits of eight bytes in its highest byte. */
    VECTOR_OF(uint64_t) ones = (VECTOR_OF(uint64_t))(((VECTOR_OF(uint8_t))flags != 0) & 1);
    return ones[0] * 0x0102040810204080 >> 56 | ones[1] * 0x0102040810204080 >> 56 << 8;
#endif
}

/* The same for the first GROUP of `count` flags, or for all if they are fewer. */
SPECIALISED uint64_t bits_of(const uint8_t *flags, size_t count)
{
    uint64_t bits = 0;
    size_t i = 0;
    for (; i < GROUP && i + sizeof(vector) <= count; i += sizeof(vector))
        bits |= bits_of_vector(load(flags + i)) << i;
    if (i < GROUP) bits |= bits_of_vector(load_part(flags + i, count - i, (vector){0})) << i;
    return bits;
}

#endif
