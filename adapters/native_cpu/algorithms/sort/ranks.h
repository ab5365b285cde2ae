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
        size_t end = kit_smaller(first + SORTED_STRIDE, count);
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

SORT_INLINE void tag_as(key_kind kind, sort_ranking ranking, const void *restrict keys,
                        sort_digit digit, sort_tags tags)
{
    uint32_t count = (uint32_t)tags.count, index_mask = (1U << tags.index_bits) - 1;
#define DIGIT(i) ((rank_at(kind, ranking, keys, i) - (unsigned_word)digit.base) >> digit.shift)
    if (tags.size == sizeof(uint32_t)) {
        for (uint32_t i = 0, *words = tags.words; i < count; i++)
            words[i] = (uint32_t)DIGIT(i) << tags.index_bits | (i & index_mask);
    } else {
        for (uint64_t i = 0, *words = tags.words; i < count; i++)
            words[i] = (uint64_t)DIGIT(i) << tags.index_bits | (i & index_mask);
    }
#undef DIGIT
}

/* Each key counts those that go before it, with no branch on any. */
SORT_INLINE void order_few_as(key_kind kind, sort_ranking ranking, const void *keys, size_t count,
                              uint32_t *order)
{
    unsigned_word ranks[SORT_FEW] = {0}, places[SORT_FEW] = {0};
    for (size_t i = 0; i < count; i++)
        ranks[i] = rank_at(kind, ranking, keys, i);
    for (unsigned_word other = 0; other < count; other++) {
        unsigned_word rank = ranks[other];
#pragma GCC unroll 1 /* unrolled first, it would not be vectorised */
        for (unsigned_word i = 0; i < SORT_FEW; i++)
            places[i] += (rank < ranks[i]) | ((rank == ranks[i]) & (other < i));
    }
    for (uint32_t i = 0; i < count; i++)
        order[places[i]] = i;
}

static void order_few(const sort_ranking *ranking, const void *keys, size_t count, uint32_t *order)
{
    FOR_KIND(order_few_as, ranking, keys, count, order);
}

static bool is_sorted(const sort_ranking *ranking, const void *keys, size_t count)
{
    return FOR_KIND(is_sorted_as, ranking, keys, count);
}

static sort_survey survey(const sort_ranking *ranking, const void *keys, size_t count)
{
    return FOR_KIND(survey_as, ranking, keys, count);
}

static void tag(const sort_ranking *ranking, const void *keys, sort_digit digit,
                const sort_tags *tags)
{
    FOR_KIND(tag_as, ranking, keys, digit, *tags);
}

SORT_INLINE bool ties_with_next(sort_tags tags, size_t index)
{
    const unsigned_word *words = tags.words;
    return (words[index] ^ words[index + 1]) >> tags.index_bits == 0;
}

/* Gives a position at or shortly before the next tie. */
SORT_INLINE size_t skip_untied(sort_tags tags, size_t first)
{
    for (; first + TIE_STRIDE < tags.count; first += TIE_STRIDE) {
        unsigned_word ties = 0;
#pragma GCC unroll 1 /* unrolled first, it would not be vectorised */
        for (unsigned_word i = 0; i < TIE_STRIDE; i++)
            ties |= (unsigned_word)ties_with_next(tags, first + i) << i;
        if (ties) return first + (size_t)__builtin_ctzll(ties);
    }
    return first;
}

static size_t find_ties(const sort_tags *tags, size_t *first)
{
    size_t start = skip_untied(*tags, *first);
    while (start + 1 < tags->count && !ties_with_next(*tags, start))
        start++;
    size_t last = *first = start;
    while (last + 1 < tags->count && ties_with_next(*tags, last))
        last++;
    return last > start ? last - start + 1 : 0;
}

#endif
