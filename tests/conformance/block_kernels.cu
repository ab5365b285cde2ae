/* Calls every warp and block primitive, for teams of WIDTH with ITEMS each, in groups of GROUP. A
 * team reads a tile of words and its count, and writes rows of a tile each, which block_model.c
 * predicts. Consecutive calls share their storage with no barrier between them. */
#include <mc/kernel.h>

#define TILE (WIDTH * ITEMS)
#define TEAMS (GROUP / WIDTH)
#define ROWS 8
#define BINS 5

/* An operator that meets padding writes to the address in `alarm`. */
typedef struct {
    uint32_t word;
    uint64_t alarm;
} item;

typedef struct {
    uint8_t bytes[3];
} triple;

typedef struct {
    MC_GLOBAL const uint32_t *in;
    MC_GLOBAL uint32_t *rows;
    uint64_t alarm;
    uint32_t count, rank, place;
} team;

MC_FUNCTION uint32_t use(item operand)
{
    if (operand.alarm) *(MC_GLOBAL uint32_t *)operand.alarm = 1;
    return operand.word;
}

MC_FUNCTION item valid(uint32_t word)
{
    item result = {word, 0};
    return result;
}

/* Words as 2x2 matrices of bytes. */
MC_FUNCTION uint32_t row_times(uint32_t row, uint32_t matrix)
{
    return ((row * matrix + (row >> 8) * (matrix >> 16)) & 255) |
           ((row * (matrix >> 8) + (row >> 8) * (matrix >> 24)) & 255) << 8;
}

MC_FUNCTION item times(item a, item b)
{
    return valid(row_times(use(a), use(b)) | row_times(a.word >> 16, b.word) << 16);
}

MC_FUNCTION item minus(item a, item b)
{
    return valid(use(a) - use(b));
}

MC_FUNCTION bool less(item a, item b)
{
    return use(a) >> 27 < use(b) >> 27;
}

MC_BLOCK_TILE(words, uint32_t, WIDTH, ITEMS)
MC_BLOCK_SCAN(products, item, times, WIDTH, ITEMS)
MC_BLOCK_DIFFERENCE(differences, item, minus, WIDTH, ITEMS)
MC_BLOCK_DISCONTINUITY(edges, item, less, WIDTH, ITEMS)
MC_BLOCK_HISTOGRAM(histogram, WIDTH, ITEMS)
MC_BLOCK_RUN_DECODE(runs, uint32_t, WIDTH, ITEMS, ITEMS)
MC_BLOCK_RADIX_RANK(digits, 2, WIDTH, ITEMS)
MC_BLOCK_RADIX_SORT(by_bits, uint32_t, uint16_t, mc_bits_of_i32, WIDTH, ITEMS)
#if WIDTH <= 32
MC_WARP_SEGMENTED_REDUCE(segments, item, times, WIDTH)
MC_WARP_SHUFFLE(triples, triple, WIDTH, ITEMS)
MC_WARP_MERGE_SORT(by_less, item, uint16_t, less, WIDTH, ITEMS)
#else
MC_BLOCK_SEGMENTED_REDUCE(segments, item, times, WIDTH)
MC_BLOCK_SHUFFLE(triples, triple, WIDTH, ITEMS)
MC_BLOCK_MERGE_SORT(by_less, item, uint16_t, less, WIDTH, ITEMS)
#endif

/* The first word of `out` is the alarm. */
MC_FUNCTION team join(MC_GLOBAL const uint32_t *in, MC_GLOBAL uint32_t *out)
{
    size_t number = mc_global_id() / WIDTH;
    MC_GLOBAL const uint32_t *own = in + number * (TILE + 1);
    team us = {own + 1, out + 1 + number * ROWS * TILE, (uint64_t)out,
               own[0],  mc_local_id() % WIDTH,          mc_local_id() / WIDTH};
    return us;
}

MC_FUNCTION void read_items(team us, item *items)
{
    for (uint32_t i = 0; i < ITEMS; i++) {
        items[i].word = us.in[us.rank * ITEMS + i];
        items[i].alarm = us.rank * ITEMS + i < us.count ? 0 : us.alarm;
    }
}

MC_FUNCTION void write_items(team us, uint32_t row, const item *items)
{
    for (uint32_t i = 0; i < ITEMS; i++)
        us.rows[row * TILE + us.rank * ITEMS + i] = items[i].word;
}

MC_FUNCTION void write_words(team us, uint32_t row, const uint32_t *values)
{
    for (uint32_t i = 0; i < ITEMS; i++)
        us.rows[row * TILE + us.rank * ITEMS + i] = values[i];
}

MC_FUNCTION void write_one(team us, uint32_t row, uint32_t word)
{
    us.rows[row * TILE + us.rank] = word;
}

MC_KERNEL void scans(MC_GLOBAL const uint32_t *in, MC_GLOBAL uint32_t *out)
{
    MC_LOCAL_STORAGE union {
        products_storage products;
        segments_storage segments;
    } all[TEAMS];
    team us = join(in, out);
    MC_LOCAL products_storage *storage = &all[us.place].products;
    item items[ITEMS], running = valid(us.in[0]);

    read_items(us, items);
    item total = products_reduce(storage, items, us.count);
    write_one(us, 0, us.count ? total.word : 0);
    total = products_inclusive(storage, items, us.count);
    write_one(us, 1, us.count ? total.word : 0);
    write_items(us, 2, items);

    read_items(us, items);
    running = products_exclusive(storage, items, us.count, running);
    write_items(us, 3, items);
    read_items(us, items);
    running = products_inclusive_from(storage, items, us.count, running);
    write_items(us, 4, items);
    write_one(us, 5, running.word);

    item own = valid(us.in[us.rank]);
    bool head = own.word >> 26 < us.count % 7 * 3;
    write_one(us, 6, segments_reduce(&all[us.place].segments, own, head).word);
    write_one(us, 7, products_reduce_value(storage, own, WIDTH).word);
}

MC_KERNEL void moves(MC_GLOBAL const uint32_t *in, MC_GLOBAL uint32_t *out)
{
    MC_LOCAL_STORAGE words_storage all[TEAMS];
    team us = join(in, out);
    MC_LOCAL words_storage *storage = &all[us.place];
    uint32_t items[ITEMS] = {0}, ranks[ITEMS];

    words_load(storage, us.in, us.count, items);
    write_words(us, 0, items);
    words_load_blocked(us.in, TILE, items);
    words_store(storage, us.rows + TILE, us.count, items);
    words_blocked_to_striped(storage, items);
    write_words(us, 2, items);
    words_store_striped(us.rows + 3 * TILE, us.count, items);
    words_striped_to_blocked(storage, items);
    words_blocked_to_warp_striped(storage, items);
    words_store_warp_striped(us.rows + 4 * TILE, us.count, items);
    words_warp_striped_to_blocked(storage, items);

    for (uint32_t i = 0; i < ITEMS; i++) {
        uint32_t index = us.rank * ITEMS + i;
        ranks[i] = index < us.count ? us.count - 1 - index : MC_NO_RANK;
    }
    words_scatter_to_blocked(storage, items, ranks);
    words_store_blocked(us.rows + 5 * TILE, us.count, items);
    words_scatter_to_striped(storage, items, ranks);
    words_store_striped(us.rows + 6 * TILE, us.count, items);
}

MC_FUNCTION void write_triples(team us, uint32_t row, const triple *values)
{
    for (uint32_t i = 0; i < ITEMS; i++)
        us.rows[row * TILE + us.rank * ITEMS + i] =
            values[i].bytes[0] | values[i].bytes[1] << 8 | values[i].bytes[2] << 16;
}

MC_FUNCTION void write_flags(team us, uint32_t row, const bool *flags)
{
    for (uint32_t i = 0; i < ITEMS; i++)
        us.rows[row * TILE + us.rank * ITEMS + i] = flags[i];
}

MC_KERNEL void neighbours(MC_GLOBAL const uint32_t *in, MC_GLOBAL uint32_t *out)
{
    MC_LOCAL_STORAGE union {
        triples_storage triples;
        differences_storage differences;
        edges_storage edges;
    } all[TEAMS];
    team us = join(in, out);
    item items[ITEMS], given = valid(0x80000000u);
    const item *outside = us.in[0] & 0x10000 ? &given : NULL;
    triple small[ITEMS], shifted[ITEMS];
    bool flags[ITEMS];

    read_items(us, items);
    for (uint32_t i = 0; i < ITEMS; i++)
        for (uint32_t byte = 0; byte < 3; byte++)
            small[i].bytes[byte] = (uint8_t)(items[i].word >> 8 * byte);
    write_one(us, 0, triples_from(&all[us.place].triples, small[0], us.count).bytes[2]);
    triples_previous(&all[us.place].triples, small, shifted);
    write_triples(us, 1, shifted);
    triples_next(&all[us.place].triples, small, small);
    write_triples(us, 2, small);

    edges_heads(&all[us.place].edges, items, us.count, outside, flags);
    write_flags(us, 3, flags);
    edges_tails(&all[us.place].edges, items, us.count, outside, flags);
    write_flags(us, 4, flags);
    differences_left(&all[us.place].differences, items, us.count, outside);
    write_items(us, 5, items);
    read_items(us, items);
    differences_right(&all[us.place].differences, items, us.count, outside);
    write_items(us, 6, items);
}

MC_KERNEL void counts(MC_GLOBAL const uint32_t *in, MC_GLOBAL uint32_t *out)
{
    MC_LOCAL_STORAGE union {
        runs_storage runs;
        digits_storage digits;
    } all[TEAMS];
    MC_LOCAL_STORAGE uint32_t counters[TEAMS][BINS], starts[TEAMS][BINS];
    team us = join(in, out);
    uint32_t items[ITEMS], small[ITEMS], ranks[ITEMS];

    words_load_blocked(us.in, TILE, items);
    for (uint32_t i = 0; i < ITEMS; i++)
        small[i] = items[i] >> 29;
    histogram_clear(counters[us.place], BINS);
    histogram_add(counters[us.place], BINS, small, us.count);
    histogram_add(counters[us.place], BINS, small, TILE);
    write_one(us, 0, counters[us.place][(us.rank + us.count) % BINS]);

    write_one(us, 1, runs_begin(&all[us.place].runs, items, small, us.count));
    for (uint32_t window = 0; window < 2; window++) {
        uint32_t count = runs_window(&all[us.place].runs, window * (3 * TILE - 1), items, ranks);
        words_store_blocked(us.rows + (2 + 2 * window) * TILE, count, items);
        words_store_blocked(us.rows + (3 + 2 * window) * TILE, count, ranks);
    }

    words_load_warp_striped(us.in, TILE, items);
    for (uint32_t i = 0; i < ITEMS; i++)
        small[i] = items[i] >> 30;
    digits_rank(&all[us.place].digits, small, us.count, ranks, starts[us.place]);
    words_store_warp_striped(us.rows + 6 * TILE, TILE, ranks);
    write_one(us, 7, starts[us.place][(us.rank + us.count) % BINS]);
}

MC_FUNCTION void write_origins(team us, uint32_t row, const uint16_t *origins)
{
    for (uint32_t i = 0; i < ITEMS; i++)
        us.rows[row * TILE + us.rank * ITEMS + i] = origins[i];
}

MC_KERNEL void sorts(MC_GLOBAL const uint32_t *in, MC_GLOBAL uint32_t *out)
{
    MC_LOCAL_STORAGE union {
        by_bits_storage by_bits;
        by_less_storage by_less;
    } all[TEAMS];
    team us = join(in, out);
    item items[ITEMS];
    uint32_t keys[ITEMS];
    uint16_t origins[ITEMS];

    read_items(us, items);
    for (uint32_t i = 0; i < ITEMS; i++)
        origins[i] = (uint16_t)(us.rank * ITEMS + i);
    by_less_sort(&all[us.place].by_less, items, origins, us.count);
    write_items(us, 0, items);
    write_origins(us, 1, origins);

    /* The warps of a group must agree on the bit range. */
    uint32_t choice = (uint32_t)mc_group_id();
    words_load_blocked(us.in, TILE, keys);
    for (uint32_t i = 0; i < ITEMS; i++)
        origins[i] = (uint16_t)(us.rank * ITEMS + i);
    by_bits_sort(&all[us.place].by_bits, keys, origins, us.count, 5, 5 + choice % 3 * 5,
                 choice % 2);
    write_words(us, 2, keys);
    write_origins(us, 3, origins);

    words_load_blocked(us.in, TILE, keys);
    by_bits_sort_to_striped(&all[us.place].by_bits, keys, NULL, us.count, 0, 32, false);
    words_store_striped(us.rows + 4 * TILE, us.count, keys);
}
