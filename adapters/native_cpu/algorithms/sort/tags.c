#include "tags.h"

#include <string.h>

#define INSERTED_TAGS 24
#define MAX_DIGIT_BITS 10
#define BITS_AGAINST_TIES 7 /* about one random key in 2^7 ties with another */

static void insert_each(uint32_t *tags, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        uint32_t tag = tags[i];
        size_t place = i;
        for (; place > 0 && tags[place - 1] > tag; place--)
            tags[place] = tags[place - 1];
        tags[place] = tag;
    }
}

static void sort_by_digit(uint32_t *to, const uint32_t *from, size_t count, uint32_t shift,
                          uint32_t bits)
{
    uint32_t places[1 << MAX_DIGIT_BITS], mask = (1U << bits) - 1;
    memset(places, 0, sizeof *places << bits);
    for (size_t i = 0; i < count; i++)
        places[from[i] >> shift & mask]++;
    for (uint32_t digit = 0, place = 0; digit <= mask; digit++) {
        uint32_t length = places[digit];
        places[digit] = place;
        place += length;
    }
    for (size_t i = 0; i < count; i++)
        to[places[from[i] >> shift & mask]++] = from[i];
}

uint32_t sort_tag_digit_bits(uint32_t tag_size, uint32_t index_bits)
{
    uint32_t room = 8 * tag_size - index_bits;
    if (sort_kernels_for(tag_size)->quicksort) return room;
    return (uint32_t)kit_smaller(room, index_bits + BITS_AGAINST_TIES);
}

void sort_order_tags(const sort_tags *tags, uint32_t digit_bits, uint32_t *spare)
{
    const sort_kernels *kernels = sort_kernels_for(tags->size);
    uint32_t low_bits = digit_bits / 2;
    if (kernels->quicksort) {
        uint64_t sign = (uint64_t)1 << (8 * tags->size - 1);
        sort_span span = sort_span_of(tags->words, tags->count, tags->size, sign, 0);
        kernels->quicksort(&span);
    } else if (tags->count <= INSERTED_TAGS) {
        insert_each(tags->words, tags->count);
    } else {
        sort_by_digit(spare, tags->words, tags->count, tags->index_bits, low_bits);
        sort_by_digit(tags->words, spare, tags->count, tags->index_bits + low_bits,
                      digit_bits - low_bits);
    }
}
