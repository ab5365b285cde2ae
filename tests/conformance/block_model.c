#include "block_model.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 8, BINS = 5, GROUPS = 12 };

typedef struct {
    block_shape shape;
    uint32_t tile, count, group_id;
    const uint32_t *in;
    uint32_t *rows[ROWS];
} team;

static uint32_t times(uint32_t left, uint32_t right)
{
    uint8_t a[2][2], b[2][2], product[2][2];
    memcpy(a, &left, 4);
    memcpy(b, &right, 4);
    for (int row = 0; row < 2; row++)
        for (int column = 0; column < 2; column++)
            product[row][column] = (uint8_t)(a[row][0] * b[0][column] + a[row][1] * b[1][column]);
    memcpy(&left, product, 4);
    return left;
}

static uint32_t product_of(const uint32_t *words, uint32_t count)
{
    uint32_t product = words[0];
    for (uint32_t i = 1; i < count; i++)
        product = times(product, words[i]);
    return product;
}

static void fill(const team *us, int row, uint32_t word)
{
    for (uint32_t rank = 0; rank < us->shape.width; rank++)
        us->rows[row][rank] = word;
}

static void copy(const team *us, int row, uint32_t count)
{
    memcpy(us->rows[row], us->in, count * sizeof *us->in);
}

static void scans(const team *us)
{
    fill(us, 0, us->count ? product_of(us->in, us->count) : 0);
    fill(us, 1, us->rows[0][0]);
    for (int row = 2; row <= 4; row++)
        copy(us, row, us->tile);
    for (uint32_t i = 1; i < us->count; i++)
        us->rows[2][i] = times(us->rows[2][i - 1], us->in[i]);

    uint32_t running = us->in[0];
    for (uint32_t i = 0; i < us->count; i++) {
        us->rows[3][i] = running;
        running = times(running, us->in[i]);
    }
    for (uint32_t i = 0; i < us->count; i++)
        us->rows[4][i] = running = times(running, us->in[i]);
    fill(us, 5, running);

    for (uint32_t start = 0, end = 1; end <= us->shape.width; end++) {
        if (end < us->shape.width && us->in[end] >> 26 >= us->count % 7 * 3) continue;
        for (uint32_t total = product_of(us->in + start, end - start); start < end; start++)
            us->rows[6][start] = total;
    }
    fill(us, 7, product_of(us->in, us->shape.width));
}

static void moves(const team *us)
{
    static const int unmoved[] = {0, 1, 3, 4, 6};
    for (size_t i = 0; i < sizeof unmoved / sizeof *unmoved; i++)
        copy(us, unmoved[i], us->count);
    for (uint32_t i = 0; i < us->tile; i++)
        us->rows[2][i] = us->in[i % us->shape.items * us->shape.width + i / us->shape.items];
    for (uint32_t i = 0; i < us->count; i++)
        us->rows[5][i] = us->in[us->count - 1 - i];
}

static void neighbours(const team *us)
{
    fill(us, 0, us->in[us->count % us->shape.width * us->shape.items] >> 16 & 255);
    for (uint32_t i = 0; i < us->tile; i++) {
        us->rows[1][(i + 1) % us->tile] = us->in[i] & 0xffffff;
        us->rows[2][i] = us->in[(i + 1) % us->tile] & 0xffffff;
    }
    copy(us, 5, us->tile);
    copy(us, 6, us->tile);
    bool outside = us->in[0] & 0x10000;
    for (uint32_t i = 0; i < us->count; i++) {
        bool has_left = outside || i > 0, has_right = outside || i + 1 < us->count;
        uint32_t left = i > 0 ? us->in[i - 1] : 0x80000000;
        uint32_t right = i + 1 < us->count ? us->in[i + 1] : 0x80000000;
        us->rows[3][i] = !has_left || left >> 27 >= us->in[i] >> 27;
        us->rows[4][i] = !has_right || us->in[i] >> 27 >= right >> 27;
        if (has_left) us->rows[5][i] -= left;
        if (has_right) us->rows[6][i] -= right;
    }
}

static void decode(const team *us)
{
    uint32_t decoded = 0;
    for (uint32_t run = 0; run < us->count; run++) {
        for (uint32_t place = 0; place < us->in[run] >> 29; place++, decoded++) {
            for (uint32_t window = 0; window < 2; window++) {
                uint32_t index = decoded - window * (3 * us->tile - 1);
                if (index >= us->tile) continue;
                us->rows[2 + 2 * window][index] = us->in[run];
                us->rows[3 + 2 * window][index] = place;
            }
        }
    }
    fill(us, 1, decoded);
}

static void counts(const team *us)
{
    uint32_t counters[8] = {0}, starts[BINS], ranked = 0;
    for (uint32_t i = 0; i < us->tile; i++) {
        counters[us->in[i] >> 29] += i < us->count ? 2 : 1;
        us->rows[6][i] = i;
    }
    for (uint32_t digit = 0; digit < BINS; digit++) {
        starts[digit] = ranked;
        for (uint32_t i = 0; i < us->count; i++)
            if (us->in[i] >> 30 == digit) us->rows[6][i] = ranked++;
    }
    for (uint32_t rank = 0; rank < us->shape.width; rank++) {
        us->rows[0][rank] = counters[(rank + us->count) % BINS];
        us->rows[7][rank] = starts[(rank + us->count) % BINS];
    }
    decode(us);
}

/* An insertion sort by (word ^ flip) & mask, with the original indices in the next row. */
static void sort_into(const team *us, int row, uint32_t flip, uint32_t mask)
{
    uint32_t *keys = us->rows[row], *origins = us->rows[row + 1];
    for (uint32_t i = 0; i < us->tile; i++) {
        uint32_t at = i;
        while (i < us->count && at &&
               ((us->in[i] ^ flip) & mask) < ((keys[at - 1] ^ flip) & mask)) {
            keys[at] = keys[at - 1];
            origins[at] = origins[at - 1];
            at--;
        }
        keys[at] = us->in[i];
        origins[at] = i;
    }
}

static void sorts(const team *us)
{
    sort_into(us, 0, 0, 31U << 27);
    sort_into(us, 2, us->group_id % 2 ? ~0U : 0, ((1U << us->group_id % 3 * 5) - 1) << 5);
    sort_into(us, 4, 1U << 31, ~0U);
    memset(us->rows[4] + us->count, 0, (2 * us->tile - us->count) * sizeof *us->in);
}

static const struct {
    const char *name;
    void (*predict)(const team *us);
} kernels[] = {{"scans", scans},
               {"moves", moves},
               {"neighbours", neighbours},
               {"counts", counts},
               {"sorts", sorts}};

static uint32_t *zeros(size_t bytes)
{
    uint32_t *words = calloc(1, bytes);
    if (!words) abort();
    return words;
}

/* Every word is an invertible matrix, so that a product forgets none of its factors. Every third
 * team has few distinct words. */
static void make_input(block_shape shape, size_t teams, unsigned seed, uint32_t *in)
{
    uint32_t tile = shape.width * shape.items, strip = 32 * shape.items;
    const uint32_t edges[] = {tile,  tile - 1,  0,   1, shape.items, shape.items + 1,
                              strip, strip + 1, tile};
    for (size_t number = 0; number < teams; number++) {
        uint32_t count = number < sizeof edges / sizeof *edges ? edges[number] : UINT32_MAX;
        *in++ = count <= tile ? count : (uint32_t)rand_r(&seed) % (tile + 1);
        for (uint32_t i = 0; i < tile; i++) {
            uint32_t word = (uint32_t)rand_r(&seed) << 16 ^ (uint32_t)rand_r(&seed);
            *in++ = (word & (number % 3 == 2 ? 0xa0010020 : ~0x100U)) | 0x1000001;
        }
    }
}

static const char *compare(block_shape shape, const block_launch *launch,
                           void (*predict)(const team *us))
{
    static char message[200];
    uint32_t tile = shape.width * shape.items, teams_in_group = shape.group / shape.width;
    uint32_t *expected = zeros(ROWS * sizeof *expected * tile);
    snprintf(message, sizeof message, "%s: an operator met padding", launch->kernel);
    bool wrong = launch->out[0];
    for (uint32_t number = 0; !wrong && number < launch->groups * teams_in_group; number++) {
        const uint32_t *in = launch->in + number * (tile + 1);
        const uint32_t *got = launch->out + 1 + number * ROWS * tile;
        team us = {shape, tile, in[0], number / teams_in_group, in + 1, {0}};
        for (uint32_t row = 0; row < ROWS; row++)
            us.rows[row] = memset(expected + row * tile, 0, tile * sizeof *expected);
        predict(&us);
        for (uint32_t i = 0; !wrong && i < ROWS * tile; i++) {
            wrong = got[i] != expected[i];
            if (wrong)
                snprintf(message, sizeof message,
                         "%s: team %u, count %u, row %u, item %u is %#x, not %#x", launch->kernel,
                         number, us.count, i / tile, i % tile, got[i], expected[i]);
        }
    }
    free(expected);
    return wrong ? message : NULL;
}

const char *block_options(block_shape shape)
{
    static char options[80];
    snprintf(options, sizeof options, "-DWIDTH=%u -DITEMS=%u -DGROUP=%u", shape.width, shape.items,
             shape.group);
    return options;
}

const char *block_check(block_shape shape, unsigned seed, block_runner *run, void *data)
{
    size_t tile = shape.width * shape.items, teams = GROUPS * (shape.group / shape.width);
    block_launch launch = {.groups = GROUPS,
                           .group_size = shape.group,
                           .in_bytes = teams * (tile + 1) * sizeof(uint32_t),
                           .out_bytes = (1 + teams * ROWS * tile) * sizeof(uint32_t)};
    uint32_t *in = zeros(launch.in_bytes);
    make_input(shape, teams, seed, in);
    launch.in = in;
    const char *difference = NULL;
    for (size_t i = 0; !difference && i < sizeof kernels / sizeof *kernels; i++) {
        launch.kernel = kernels[i].name;
        launch.out = zeros(launch.out_bytes);
        run(&launch, data);
        difference = compare(shape, &launch, kernels[i].predict);
        free(launch.out);
    }
    free(in);
    return difference;
}
