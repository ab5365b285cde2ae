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
#define COMPARE(type, a, relation, b) (vector)((VECTOR_OF(type))(a)relation(VECTOR_OF(type))(b))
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
#if CPU_VECTOR_BYTES == 64
    return (vector){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
#elif CPU_VECTOR_BYTES == 32
    return (vector){0, 1, 2, 3, 4, 5, 6, 7};
#else
    return (vector){0, 1, 2, 3};
#endif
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

/* Picks `yes` for the words in which `a` and `b` have no bit in common. */
static inline vector choose_if_disjoint(vector a, vector b, vector yes, vector no)
{
#if CPU_VECTOR_BYTES == 64
    __mmask16 disjoint = _mm512_testn_epi32_mask((__m512i)a, (__m512i)b);
    return (vector)_mm512_mask_mov_epi32((__m512i)no, disjoint, (__m512i)yes);
#else
    return choose((vector)((a & b) == 0), yes, no);
#endif
}

/* In each word, 1 shifted by the number of its lane. */
SPECIALISED vector lane_bits(size_t size)
{
    return splat(4, 1) << (size == 4 ? word_numbers() : word_numbers() >> 1);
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

/* These two touch only `bytes` bytes, at most a vector. The other lanes are those of `rest`. */
static inline vector load_part(const void *from, size_t bytes, vector rest)
{
#if CPU_VECTOR_BYTES == 64
    return (vector)_mm512_mask_loadu_epi8((__m512i)rest, _bzhi_u64(UINT64_MAX, bytes), from);
#else
    memcpy(&rest, from, bytes);
    return rest;
#endif
}

static inline void store_part(void *to, size_t bytes, vector stored)
{
#if CPU_VECTOR_BYTES == 64
    _mm512_mask_storeu_epi8(to, _bzhi_u64(UINT64_MAX, bytes), (__m512i)stored);
#else
    memcpy(to, &stored, bytes);
#endif
}

#if CPU_VECTOR_BYTES == 64
/* Stores just the lanes that `kept` marks, side by side. Compressing straight to memory is slow on
 * some processors. */
SPECIALISED void store_packed(size_t size, void *to, uint32_t kept, vector lanes)
{
    __mmask16 places = (__mmask16)_bzhi_u32(UINT32_MAX, (unsigned)__builtin_popcount(kept));
    if (size == 8)
        _mm512_mask_storeu_epi64(to, (__mmask8)places,
                                 _mm512_maskz_compress_epi64((__mmask8)kept, (__m512i)lanes));
    else
        _mm512_mask_storeu_epi32(to, places,
                                 _mm512_maskz_compress_epi32((__mmask16)kept, (__m512i)lanes));
}
#endif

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

/* The address need not be valid. */
static inline void prefetch(const void *base, size_t offset)
{
    __builtin_prefetch((const void *)((uintptr_t)base + offset), 0, 2);
}

/* A bit for each of a vector's worth of flags that is not zero. */
static inline uint64_t bits_of_bytes(vector flags)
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

/* A bit for each lane that is all ones, not zero. */
SPECIALISED uint32_t bits_of_lanes(size_t size, vector mask)
{
#if CPU_VECTOR_BYTES == 64
    return size == 4 ? _mm512_movepi32_mask((__m512i)mask) : _mm512_movepi64_mask((__m512i)mask);
#elif CPU_VECTOR_BYTES == 32
    return (uint32_t)(size == 4 ? _mm256_movemask_ps((__m256)mask)
                                : _mm256_movemask_pd((__m256d)mask));
#else
    if (size == 8) return (mask[0] & 1) | (mask[2] & 2);
    mask &= (vector){1, 2, 4, 8};
    mask |= rotate(4, mask, 2);
    return mask[0] | mask[1];
#endif
}

#endif
