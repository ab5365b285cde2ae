/* Loops over the ranks of keys that fit a word, written for the compiler to vectorise. */
#ifndef CPU_SORT_RANKS_H
#define CPU_SORT_RANKS_H

#include "word.h"

#define SORTED_STRIDE 128
#define TIE_STRIDE 32

/* Constant in each copy of a loop. */
typedef struct {
    uint32_t size;
    bool is_float;
} key_kind;

#define FOR_SIZE(size, function, ranking, ...) \
    ((ranking)->infinity ? function((key_kind){size, true}, *(ranking), __VA_ARGS__) \
                         : function((key_kind){size, false}, *(ranking), __VA_ARGS__))
#if WORD_BITS == 64
#define FOR_KIND(function, ranking, ...) FOR_SIZE(8, function, ranking, __VA_ARGS__)
#else
#define FOR_KIND(function, ranking, ...) \
    ((ranking)->key_size == 4   ? FOR_SIZE(4, function, ranking, __VA_ARGS__) \
     : (ranking)->key_size == 2 ? FOR_SIZE(2, function, ranking, __VA_ARGS__) \
                                : function((key_kind){1, false}, *(ranking), __VA_ARGS__))
#endif

SORT_INLINE unsigned_word bits_at(key_kind kind, const void *keys, size_t index)
{
    if (kind.size == 1) return ((const uint8_t *)keys)[index];
    if (kind.size == 2) return ((const uint16_t *)keys)[index];
    return ((const unsigned_word *)keys)[index];
}

SORT_INLINE unsigned_word sign_of(key_kind kind)
{
    return (unsigned_word)1 << (8 * kind.size - 1);
}

SORT_INLINE unsigned_word rank_at(key_kind kind, sort_ranking ranking, const void *keys,
                                  size_t index)
{
    unsigned_word bits = bits_at(kind, keys, index), sign = sign_of(kind);
    if (kind.is_float) {
        unsigned_word magnitude = bits & (sign - 1), negative = -(unsigned_word)(bits > sign);
        unsigned_word is_nan = -(unsigned_word)((word)magnitude > (word)ranking.infinity);
        bits = (sign + (magnitude ^ negative)) | is_nan;
    }
    return (bits ^ (unsigned_word)ranking.flip) >> ranking.shift & (unsigned_word)ranking.mask;
}

SORT_INLINE bool is_sorted_as(key_kind kind, sort_ranking ranking, const void *keys, size_t count)
{
    unsigned_word falls = 0;
    for (size_t first = 1; first < count && !falls; first += SORTED_STRIDE) {
        size_t end = sort_min(first + SORTED_STRIDE, count);
        for (size_t i = first; i < end; i++)
            falls |= rank_at(kind, ranking, keys, i - 1) > rank_at(kind, ranking, keys, i);
    }
    return !falls;
}

SORT_INLINE sort_survey survey_as(key_kind kind, sort_ranking ranking, const void *keys,
                                  size_t count)
{
    unsigned_word least = ~(unsigned_word)0, greatest = 0, ambiguous = 0, sign = sign_of(kind);
    for (size_t i = 0; i < count; i++) {
        unsigned_word rank = rank_at(kind, ranking, keys, i), bits = bits_at(kind, keys, i);
        least = rank < least ? rank : least;
        greatest = rank > greatest ? rank : greatest;
        if (kind.is_float)
            ambiguous |= (bits == sign) | ((word)(bits & (sign - 1)) > (word)ranking.infinity);
    }
    return (sort_survey){least, greatest, ambiguous};
}

SORT_INLINE void tag_as(key_kind kind, sort_ranking ranking, const void *keys, uint32_t count,
                        sort_digit digit, uint32_t index_bits, uint32_t *restrict tags)
{
    uint32_t index_mask = (1U << index_bits) - 1;
    for (uint32_t i = 0; i < count; i++) {
        unsigned_word offset = rank_at(kind, ranking, keys, i) - (unsigned_word)digit.base;
        tags[i] = (uint32_t)(offset >> digit.shift) << index_bits | (i & index_mask);
    }
}

static bool is_sorted(const sort_ranking *ranking, const void *keys, size_t count)
{
    return FOR_KIND(is_sorted_as, ranking, keys, count);
}

static sort_survey survey(const sort_ranking *ranking, const void *keys, size_t count)
{
    return FOR_KIND(survey_as, ranking, keys, count);
}

static void tag(const sort_ranking *ranking, const void *keys, size_t count, sort_digit digit,
                uint32_t index_bits, uint32_t *tags)
{
    FOR_KIND(tag_as, ranking, keys, (uint32_t)count, digit, index_bits, tags);
}

static size_t find_tie(const uint32_t *tags, size_t first, size_t count, uint32_t index_bits)
{
    for (; first + TIE_STRIDE < count; first += TIE_STRIDE) {
        uint32_t ties = 0;
        _Pragma("GCC unroll 1") /* unrolled first, it would not be vectorised */
            for (uint32_t i = 0; i < TIE_STRIDE; i++) ties |=
            (uint32_t)((tags[first + i] ^ tags[first + i + 1]) >> index_bits == 0) << i;
        if (ties) return first + (size_t)__builtin_ctz(ties);
    }
    for (; first + 1 < count; first++)
        if ((tags[first] ^ tags[first + 1]) >> index_bits == 0) return first;
    return count;
}

#endif
