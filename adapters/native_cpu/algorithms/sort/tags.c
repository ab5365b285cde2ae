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

uint32_t sort_tag_key_bits(uint32_t index_bits)
{
    if (sort_kernels_for(sizeof(uint32_t))->quicksort) return 32 - index_bits;
    return (uint32_t)sort_min(32 - index_bits, index_bits + BITS_AGAINST_TIES);
}

void sort_tags(uint32_t *tags, size_t count, uint32_t index_bits, uint32_t key_bits,
               uint32_t *spare)
{
    const sort_kernels *kernels = sort_kernels_for(sizeof *tags);
    if (kernels->quicksort) {
        kernels->quicksort(sort_span_of(tags, count, sizeof *tags, 1U << 31, 0));
    } else if (count <= INSERTED_TAGS) {
        insert_each(tags, count);
    } else {
        sort_by_digit(spare, tags, count, index_bits, key_bits / 2);
        sort_by_digit(tags, spare, count, index_bits + key_bits / 2, key_bits - key_bits / 2);
    }
}
