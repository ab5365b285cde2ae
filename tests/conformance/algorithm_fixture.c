#include "algorithm_fixture.h"

#include <stdlib.h>
#include <string.h>

#include "random.h"

enum { GUARD_BYTES = 256, PATTERN = 0xa5, MAX_MIRRORS = 128 };

typedef struct {
    unsigned char *host;
    void *device;
} mirror_blocks;

mc_type tested_type;
static uint64_t random_state;
static size_t tested_size;
static mirror_blocks mirrors[MAX_MIRRORS];
static size_t mirror_count;

bool is_exhaustive(void)
{
    const char *setting = getenv("MC_TEST_EXHAUSTIVE");
    return setting && strcmp(setting, "1") == 0;
}

bool builds_are_cheap(void)
{
    return is_exhaustive() || !builds_slowly();
}

uint64_t draw(void)
{
    return random_from(&random_state);
}

static void run_case(void (*check)(size_t n), size_t n)
{
    random_state = tested_size = n;
    check(n);
    free_mirrors();
}

/* Wider items shrink a tile by whole steps, so its edge is at one of the multiples. */
static void run_shape(void (*check)(size_t n), const char *shape, size_t step, size_t steps,
                      size_t largest)
{
    setenv("MC_TILES", shape, 1);
    static const size_t small[] = {0, 1, 2, 31, 33, 100};
    for (size_t i = 0; i < COUNT_OF(small); i++)
        run_case(check, small[i]);
    for (size_t edge = step; edge <= steps * step; edge += step)
        for (size_t n = edge - 1; n <= edge + 1; n++)
            run_case(check, n);
    run_case(check, largest);
    unsetenv("MC_TILES");
}

static void run_shapes(void (*check)(size_t n), bool all)
{
    uint64_t type;
    OK(mc_device_get(device, MC_DEVICE_TYPE, &type));
    bool gpu = type != MC_DEVICE_CPU;
    if (all || gpu) run_shape(check, "*=64x3", 64, 4, gpu ? 7001 : 50021);
    if (!gpu) run_shape(check, "*=1x130", 130, 2, 40009);
    if (!is_exhaustive() || !all) return;
    if (gpu)
        run_shape(check, "", 256, 19, simulated() ? 20011 : 6000011);
    else
        run_shape(check, "", 65536, 2, 400009);
}

void for_each_size(void (*check)(size_t n))
{
    run_shapes(check, builds_are_cheap());
}

void for_each_type(mc_type usual, mc_type second, void (*check)(size_t n))
{
    tested_type = usual;
    for_each_size(check);
    for (tested_type = MC_I8; tested_type <= MC_F64; tested_type++)
        if (tested_type != usual &&
            (is_exhaustive() || (tested_type == second && builds_are_cheap())))
            run_shapes(check, false);
}

mirror mirror_of(size_t count, size_t item_size)
{
    cr_assert_lt(mirror_count, MAX_MIRRORS);
    size_t size = count * item_size, lead = GUARD_BYTES + (item_size & -item_size);
    size_t whole = lead + size + GUARD_BYTES;
    mirror_blocks *blocks = &mirrors[mirror_count++];
    blocks->host = malloc(whole);
    cr_assert_not_null(blocks->host);
    memset(blocks->host, PATTERN, whole);
    OK(mc_alloc(queue, whole, &blocks->device));
    OK(mc_copy(queue, blocks->device, blocks->host, whole));
    return (mirror){blocks->host + lead, (char *)blocks->device + lead, size};
}

mirror random_bytes(size_t count, size_t item_size)
{
    mirror array = mirror_of(count, item_size);
    for (size_t i = 0; i < array.size; i++)
        ((uint8_t *)array.host)[i] = (uint8_t)draw();
    upload_mirror(array);
    return array;
}

void upload_mirror(mirror array)
{
    OK(mc_copy(queue, array.device, array.host, array.size));
}

void free_mirrors(void)
{
    while (mirror_count) {
        free(mirrors[--mirror_count].host);
        OK(mc_free(queue, mirrors[mirror_count].device));
    }
}

void expect_mirror(mirror array, const char *name, int line)
{
    size_t size = array.size + 2 * GUARD_BYTES, i = 0;
    const unsigned char *expected = (unsigned char *)array.host - GUARD_BYTES;
    unsigned char *found = malloc(size);
    if (!found) abort();
    download(found, (char *)array.device - GUARD_BYTES, size);
    while (i < size && found[i] == expected[i])
        i++;
    const char *shape = getenv("MC_TILES");
    if (i < size)
        cr_assert_fail("line %d, n %zu, type %d, shape \"%s\": byte %td of %s is %#x, not %#x",
                       line, tested_size, tested_type, shape ? shape : "",
                       (ptrdiff_t)i - GUARD_BYTES, name, found[i], expected[i]);
    free(found);
}
