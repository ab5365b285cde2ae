/* Copies and fills of many rows, which go through buffers. Each is mirrored on the host. */
#include <stdlib.h>

#include "common.h"

SUITE(rectangles);

enum { BYTES = 12 << 20, HALF = BYTES / 2 };

typedef struct {
    char *bytes; /* SVM, or ordinary memory */
    char *model;
} image;

static image new_image(char *bytes, unsigned seed)
{
    image made = {bytes, malloc(BYTES)};
    cr_assert(made.bytes && made.model);
    for (unsigned i = 0; i < BYTES; i++)
        made.model[i] = (char)((i + seed) * 2654435761U >> 24);
    OK(mc_copy(queue, bytes, made.model, BYTES));
    return made;
}

static void check_and_free(image done)
{
    char *found = malloc(BYTES);
    download(found, done.bytes, BYTES);
    cr_assert_eq(memcmp(found, done.model, BYTES), 0);
    free(found);
    free(done.model);
}

static void copy(image to, size_t to_start, size_t to_pitch, image from, size_t from_start,
                 size_t from_pitch, size_t width, size_t height)
{
    OK(mc_copy_2d(queue, to.bytes + to_start, to_pitch, from.bytes + from_start, from_pitch, width,
                  height));
    for (size_t row = 0; row < height; row++)
        memcpy(to.model + to_start + row * to_pitch, from.model + from_start + row * from_pitch,
               width);
}

/* Gives how many rows went one by one. */
static int copy_every_way(void)
{
    image first = new_image(device_block(BYTES), 1), second = new_image(device_block(BYTES), 2);
    image host = new_image(malloc(BYTES), 3);
    int before = driver.svm_copies;
    copy(first, 95, 100, second, 7, 33, 31, 500);
    copy(second, BYTES - 499 * 40 - 9, 40, host, 3, 11, 9, 500);
    copy(host, HALF + 1, 70, first, 1001, 64, 50, 500);
    copy(first, HALF, 64, first, 5, 64, 60, 500);
    copy(second, 50, 100, second, 0, 100, 50, 500);
    copy(first, HALF + 3, 5001, first, 77, 6000, 5000, 1000); /* more than one stage */
    int rows = driver.svm_copies - before;
    check_and_free(first);
    check_and_free(second);
    check_and_free(host);
    free(host.bytes);
    return rows;
}

Test(rectangles, many_rows_take_few_commands)
{
    cr_assert_eq(copy_every_way(), 0);
}

Test(rectangles, rows_go_one_by_one_if_the_driver_has_no_buffer)
{
    driver.refuses_buffers = true;
    cr_assert_eq(copy_every_way(), 3500);
}

Test(rectangles, what_may_be_the_caller_s_svm_goes_row_by_row)
{
    void *context;
    OK(mc_device_native(device, &context, NULL));
    cr_assert_eq(copy_every_way(), 1000);
}

Test(rectangles, a_fill_of_many_rows_takes_few_commands)
{
    enum { ROWS = 100000, PITCH = 100, WIDTH = 64 };
    image filled = new_image(device_block(BYTES), 1);
    OK(mc_fill_2d(queue, filled.bytes + 70, PITCH, "x", 1, WIDTH, ROWS));
    cr_assert_lt(driver.svm_copies, 40);
    for (size_t row = 0; row < ROWS; row++)
        memset(filled.model + 70 + row * PITCH, 'x', WIDTH);
    check_and_free(filled);
}
