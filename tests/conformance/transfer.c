/* Copies and fills, each against a model in host memory that also shows stray writes. */
#include <stdlib.h>
#include <string.h>

#include "fixture.h"

SUITE(transfer);

static uint8_t *noise(size_t size)
{
    uint8_t *bytes = malloc(size);
    cr_assert_not_null(bytes);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(random() >> 8);
    return bytes;
}

static void expect_contents(const void *block, const uint8_t *model, size_t size)
{
    uint8_t *got = malloc(size);
    cr_assert_not_null(got);
    download(got, block, size);
    size_t at = 0;
    while (at < size && got[at] == model[at])
        at++;
    free(got);
    cr_assert_eq(at, size, "byte %zu of %zu is wrong", at, size);
}

static uint8_t *device_copy(const uint8_t *model, size_t size)
{
    uint8_t *block = device_block(size);
    OK(mc_copy(queue, block, model, size));
    return block;
}

Test(transfer, copies_pass_through_every_kind_of_memory)
{
    const size_t size = MIB + 3;
    const bool available[] = {true, supports(MC_CAN_HOST_MEMORY), supports(MC_CAN_SHARED_MEMORY)};
    for (int pair = 0; pair < 9; pair++) {
        if (!available[pair / 3] || !available[pair % 3]) continue;
        void *from;
        void *to;
        OK(mc_memory_alloc(device, (mc_memory_kind)(pair / 3), size + 1, &from));
        OK(mc_memory_alloc(device, (mc_memory_kind)(pair % 3), size, &to));
        uint8_t *model = noise(size);
        OK(mc_copy(queue, (char *)from + 1, model, size));
        OK(mc_copy(queue, to, (char *)from + 1, size));
        expect_contents(to, model, size);
        free(model);
        OK(mc_memory_free(device, from));
        OK(mc_memory_free(device, to));
    }
}

Test(transfer, a_copy_has_finished_with_ordinary_memory_when_it_returns)
{
    enum { WORDS = 100000 };
    static uint32_t words[WORDS];
    static uint32_t second[WORDS];
    void *block = device_block(sizeof words);
    words[WORDS - 1] = 7;
    OK(mc_copy(queue, block, words, sizeof words));
    words[WORDS - 1] = 8;
    OK(mc_copy(queue, words, block, sizeof words));
    cr_assert_eq(words[WORDS - 1], 7);
    OK(mc_copy(queue, second, words, sizeof words));
    cr_assert_eq(second[WORDS - 1], 7);
}

Test(transfer, bad_input_is_refused_and_changes_nothing)
{
    const mc_status invalid = MC_ERROR_INVALID_ARGUMENT;
    uint8_t *model = noise(256);
    uint8_t *block = device_copy(model, 256);
    FAILS(mc_copy(NULL, block, model, 1), invalid, "queue");
    FAILS(mc_copy(queue, NULL, block, 1), invalid, "to is NULL");
    FAILS(mc_copy(queue, block, NULL, 1), invalid, "from is NULL");
    FAILS(mc_copy(queue, block, model, SIZE_MAX), invalid, "address space");
    FAILS(mc_copy(queue, block, block + 99, 100), invalid, "overlap");
    FAILS(mc_copy(queue, block + 99, block, 100), invalid, "overlap");
    FAILS(mc_copy_2d(queue, block, 7, model, 8, 8, 2), invalid, "pitch of to");
    FAILS(mc_copy_2d(queue, block, 8, model, SIZE_MAX / 2 + 1, 8, 3), invalid, "address space");
    FAILS(mc_copy_2d(queue, block, 32, block + 8, 24, 8, 3), invalid, "overlap");
    FAILS(mc_fill(queue, NULL, "x", 1, 1), invalid, "to is NULL");
    FAILS(mc_fill(queue, block, NULL, 1, 1), invalid, "pattern is NULL");
    FAILS(mc_fill(queue, block, "x", 0, 1), invalid, "multiple");
    FAILS(mc_fill(queue, block, "xyz", 3, 100), invalid, "multiple");
    FAILS(mc_fill(queue, block, "x", 1, SIZE_MAX), invalid, "address space");
    FAILS(mc_fill_2d(queue, block, 7, "x", 1, 8, 2), invalid, "pitch");
    FAILS(mc_fill_2d(queue, block, 8, "x", 1, 8, SIZE_MAX / 8 + 2), invalid, "address space");

    OK(mc_copy(queue, NULL, NULL, 0));
    OK(mc_copy_2d(queue, NULL, 0, NULL, 0, 0, 5));
    OK(mc_copy_2d(queue, NULL, 8, NULL, 8, 8, 0));
    OK(mc_copy_between(queue, NULL, queue, NULL, 0));
    OK(mc_fill(queue, NULL, NULL, 0, 0));
    OK(mc_fill_2d(queue, NULL, 8, "x", 1, 8, 0));
    expect_contents(block, model, 256);
    free(model);
}

static void fill_both(uint8_t *block, uint8_t *model, size_t offset, const uint8_t *pattern,
                      size_t pattern_size, size_t size)
{
    uint8_t *borrowed = malloc(pattern_size);
    cr_assert_not_null(borrowed);
    OK(mc_fill(queue, block + offset, memcpy(borrowed, pattern, pattern_size), pattern_size, size));
    explicit_bzero(borrowed, pattern_size);
    free(borrowed);
    for (size_t i = 0; i < size; i++)
        model[offset + i] = pattern[i % pattern_size];
}

Test(transfer, fills_take_any_pattern_at_any_alignment)
{
    static const size_t sizes[] = {1, 2, 3, 4, 5, 8, 12, 16, 64, 65, 4096, 4097};
    static const size_t repeats[] = {1, 2, 11};
    const size_t room = 600 * KIB;
    uint8_t *model = noise(room);
    uint8_t *pattern = noise(4097);
    uint8_t *block = device_copy(model, room);
    size_t start = 0;
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        for (size_t j = 0; j < sizeof repeats / sizeof *repeats; j++)
            for (size_t skew = 0; skew < 4; skew++) {
                fill_both(block, model, start + skew, pattern, sizes[i], sizes[i] * repeats[j]);
                start += sizes[i] * repeats[j] / 4 * 4 + 12;
            }
    cr_assert_leq(start, room);
    expect_contents(block, model, room);
    free(model);
    free(pattern);
}

Test(transfer, long_fills_and_patterns_that_repeat_themselves)
{
    static const char *const patterns[] = {"aaaaaaaa", "abababab",  "abcdabcd",
                                           "abcabc",   "abcdabcda", "aaaaaaab"};
    const size_t room = 3 * MIB;
    uint8_t *model = noise(room);
    uint8_t *block = device_copy(model, room);
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
        size_t length = strlen(patterns[i]);
        fill_both(block, model, i, (const uint8_t *)patterns[i], length,
                  (room - 100) / length * length);
        expect_contents(block, model, room);
    }
    free(model);
}

Test(transfer, rows_are_copied_and_filled_with_their_gaps_kept)
{
    enum { PITCH = 53, HOST_PITCH = 31, WIDTH = 21, HEIGHT = 37, SIZE = PITCH * HEIGHT };
    uint8_t *model = noise(SIZE);
    uint8_t *host = noise(SIZE);
    uint8_t *image = device_copy(model, SIZE);

    OK(mc_copy_2d(queue, image + 1, PITCH, host, HOST_PITCH, WIDTH, HEIGHT));
    OK(mc_copy_2d(queue, image + 1 + WIDTH, PITCH, image + 1, PITCH, WIDTH, HEIGHT));
    OK(mc_fill_2d(queue, image + 2 + 2 * WIDTH, PITCH, "xyz", 3, 6, HEIGHT));
    OK(mc_fill_2d(queue, image + PITCH - 1, PITCH, "q", 1, 1, HEIGHT - 2));
    for (size_t row = 0; row < HEIGHT; row++) {
        uint8_t *line = model + row * PITCH;
        memcpy(line + 1, host + row * HOST_PITCH, WIDTH);
        memcpy(line + 1 + WIDTH, line + 1, WIDTH);
        for (size_t i = 0; i < 6; i++)
            line[2 + 2 * WIDTH + i] = (uint8_t) "xyz"[i % 3];
        if (row < HEIGHT - 2) line[PITCH - 1] = 'q';
    }
    expect_contents(image, model, SIZE);

    OK(mc_copy_2d(queue, host, WIDTH, image + 5, PITCH, WIDTH, HEIGHT));
    for (size_t row = 0; row < HEIGHT; row++)
        cr_assert_arr_eq(host + row * WIDTH, model + row * PITCH + 5, WIDTH);
    free(model);
    free(host);
}

Test(transfer, hints_never_change_contents)
{
    const size_t size = 64 * KIB;
    uint8_t *model = noise(size);
    void *block;
    mc_memory_kind kind = supports(MC_CAN_SHARED_MEMORY) ? MC_MEMORY_SHARED : MC_MEMORY_DEVICE;
    OK(mc_memory_alloc(device, kind, size, &block));
    OK(mc_copy(queue, block, model, size));
    for (int advice = MC_ADVISE_ACCESSED_BY_DEVICE; advice >= MC_ADVISE_DEFAULT; advice--)
        cr_assert_eq(mc_advise(device, block, size, (mc_advice)advice),
                     supports(MC_CAN_ADVISE) ? MC_OK : MC_ERROR_UNSUPPORTED);
    OK(mc_prefetch(queue, block, size, MC_TO_DEVICE));
    OK(mc_prefetch(queue, block, size, MC_TO_HOST));
    OK(mc_prefetch(queue, model, size, MC_TO_DEVICE));
    OK(mc_prefetch(queue, NULL, 0, MC_TO_DEVICE));
    FAILS(mc_prefetch(queue, NULL, 1, MC_TO_HOST), MC_ERROR_INVALID_ARGUMENT, "NULL");
    FAILS(mc_prefetch(queue, block, 1, (mc_direction)2), MC_ERROR_INVALID_ARGUMENT, "direction");
    FAILS(mc_advise(device, block, 1, (mc_advice)99), MC_ERROR_INVALID_ARGUMENT, "advice");
    expect_contents(block, model, size);
    OK(mc_memory_free(device, block));
    free(model);
}
