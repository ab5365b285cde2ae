#include "algorithms.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "random.h"

void open_with(const setup *choice)
{
    setenv("MC_CPU_VECTORS", choice->vectors, 1);
    setenv("MC_CPU_THREADS", choice->threads, 1);
    setenv("CC", "no-such-compiler", 1);
    open_device();
}

struct criterion_test_params every_path(void)
{
    static setup setups[] = {{"avx512", "2"}, {"avx2", "3"}, {"portable", "1"}};
    return cr_make_param_array(setup, setups, COUNT(setups));
}

size_t test_length(size_t index, size_t item_size)
{
    static const size_t lengths[] = {1,  2,  3,  7,   8,    15,   16,   17,
                                     63, 64, 65, 129, 1023, 1024, 1025, 2500};
    if (index < COUNT(lengths)) return lengths[index];
    return index == COUNT(lengths) ? MIB / item_size + 77 : 0;
}

static size_t whole_pages(size_t size)
{
    return size + -size % (size_t)getpagesize();
}

void *guarded(size_t size)
{
    size_t usable = whole_pages(size);
    char *pages = mmap(NULL, usable + 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages, usable, PROT_READ | PROT_WRITE) != 0)
        cr_assert_fail("no memory for %zu bytes", size);
    return pages + usable - size;
}

void release(void *block, size_t size)
{
    munmap((char *)block + size - whole_pages(size), whole_pages(size) + 1);
}

uint64_t next_random(void)
{
    static uint64_t state;
    return random_from(&state);
}

size_t size_of(mc_type type)
{
    if (type == MC_F16 || type == MC_BF16) return 2;
    return type == MC_F32 ? 4 : type == MC_F64 ? 8 : (size_t)1 << type / 2;
}

bool is_float(mc_type type)
{
    return type >= MC_F16;
}

bool is_signed(mc_type type)
{
    return !is_float(type) && type % 2 == 0;
}

static uint64_t wrap(mc_type type, uint64_t bits)
{
    size_t spare = 64 - 8 * size_of(type);
    return is_signed(type) ? (uint64_t)((int64_t)(bits << spare) >> spare) : bits << spare >> spare;
}

static int fraction_bits(mc_type type)
{
    return type == MC_F16 ? 10 : 7;
}

static double decode_half(mc_type type, unsigned bits)
{
    int width = fraction_bits(type), top = 0x7fff >> width, exponent = (int)(bits >> width) & top;
    unsigned fraction = bits & ((1U << width) - 1);
    double size = exponent == top ? (fraction ? NAN : INFINITY)
                  : exponent      ? ldexp(fraction | 1U << width, exponent - top / 2 - width)
                                  : ldexp(fraction, 1 - top / 2 - width);
    return bits >> 15 ? -size : size;
}

static unsigned encode_half(mc_type type, double value)
{
    int width = fraction_bits(type), top = 0x7fff >> width, bias = top / 2;
    unsigned sign = signbit(value) ? 0x8000 : 0, infinity = (unsigned)top << width;
    if (isnan(value)) return infinity | 1;
    if (fabs(value) >= ldexp(2, bias)) return sign | infinity;
    int exponent = fabs(value) < ldexp(2, -bias) ? 1 - bias : ilogb(value);
    unsigned digits = (unsigned)rint(ldexp(fabs(value), width - exponent));
    return sign | (((unsigned)(exponent + bias - 1) << width) + digits);
}

number get(mc_type type, const void *array, size_t index)
{
    if (type == MC_F64) return (number){.real = ((const double *)array)[index]};
    if (type == MC_F32) return (number){.real = ((const float *)array)[index]};
    size_t size = size_of(type);
    uint64_t bits = size == 1   ? ((const uint8_t *)array)[index]
                    : size == 2 ? ((const uint16_t *)array)[index]
                    : size == 4 ? ((const uint32_t *)array)[index]
                                : ((const uint64_t *)array)[index];
    if (is_float(type)) return (number){.real = decode_half(type, (unsigned)bits)};
    return (number){.integer = wrap(type, bits)};
}

void put(mc_type type, void *array, size_t index, number value)
{
    size_t size = size_of(type);
    if (type == MC_F32)
        ((float *)array)[index] = (float)value.real;
    else if (size == 1)
        ((uint8_t *)array)[index] = (uint8_t)value.integer;
    else if (size == 2)
        ((uint16_t *)array)[index] =
            (uint16_t)(is_float(type) ? encode_half(type, value.real) : value.integer);
    else if (size == 4)
        ((uint32_t *)array)[index] = (uint32_t)value.integer;
    else
        ((number *)array)[index] = value;
}

/* The range widens along the array, so that new extremes keep coming. */
static number random_item(mc_op op, size_t index, size_t n)
{
    uint64_t bits = next_random();
    int64_t small = (int64_t)(bits % 17) - 8;
    if (op.kind != MC_OP_SUM) small = small * (int64_t)(1 + index * 15 / n);
    if (is_float(op.input))
        return (number){.real = op.kind != MC_OP_SUM && bits >> 61 == 0 ? NAN : (double)small};
    if (is_float(op.element.type))
        return (number){is_signed(op.input) ? (uint64_t)small : bits % 9};
    return (number){op.kind == MC_OP_SUM ? bits : (uint64_t)small << (8 * size_of(op.input) - 8)};
}

void *random_items(mc_op op, size_t n)
{
    void *items = guarded(n * size_of(op.input));
    for (size_t i = 0; i < n; i++)
        put(op.input, items, i, random_item(op, i, n));
    return items;
}

number identity_of(mc_op op)
{
    mc_type type = op.element.type;
    if (op.kind == MC_OP_SUM) return (number){0};
    if (is_float(type)) return (number){.real = op.kind == MC_OP_MIN ? INFINITY : -INFINITY};
    uint64_t lowest = is_signed(type) ? UINT64_C(1) << (8 * size_of(type) - 1) : 0;
    return (number){wrap(type, op.kind == MC_OP_MIN ? ~lowest : lowest)};
}

static bool is_less(mc_type type, number a, number b)
{
    if (is_float(type)) return a.real < b.real;
    return is_signed(type) ? (int64_t)a.integer < (int64_t)b.integer : a.integer < b.integer;
}

number fold_item(mc_op op, number total, const void *items, size_t index)
{
    mc_type type = op.element.type;
    number item = get(op.input, items, index);
    if (!is_float(type))
        item.integer = wrap(type, item.integer);
    else if (!is_float(op.input))
        item.real = is_signed(op.input) ? (double)(int64_t)item.integer : (double)item.integer;
    if (op.kind == MC_OP_MIN) return is_less(type, item, total) ? item : total;
    if (op.kind == MC_OP_MAX) return is_less(type, total, item) ? item : total;
    if (is_float(type)) return (number){.real = total.real + item.real};
    return (number){total.integer + item.integer};
}

void expect_result(mc_op op, const void *results, size_t index, number total, size_t n)
{
    mc_type type = op.element.type;
    number expected = {0}, found = {0};
    put(type, &expected, 0, total);
    memcpy(&found, (const char *)results + index * size_of(type), size_of(type));
    if (memcmp(&found.integer, &expected.integer, size_of(type)) != 0)
        cr_assert_fail("operator %d from type %d to %d on %zu items: result %zu is %#lx, not %#lx",
                       op.kind, op.input, type, n, index, found.integer, expected.integer);
}

static bool can_widen(mc_type from, mc_type to)
{
    if (is_float(from)) return is_float(to) && size_of(to) > size_of(from);
    return from != to && size_of(to) >= size_of(from);
}

/* Sharing does not depend on the operator, so each type takes the long input with one of them. */
void for_each_operator(void (*check)(mc_op op, size_t n))
{
    bool exhaustive = getenv("MC_TEST_EXHAUSTIVE");
    for (mc_type type = MC_I8; type <= MC_F64; type++) {
        for (mc_op_kind kind = MC_OP_SUM; kind <= MC_OP_MAX; kind++) {
            mc_op op = mc_builtin_op(kind, type);
            for (size_t i = 0, n; (n = test_length(i, size_of(type))); i++)
                if (exhaustive || test_length(i + 1, 1) || (kind == type % 3 && type != MC_I8))
                    check(op, n);
            for (mc_type wider = MC_I8; wider <= MC_F64; wider++)
                if (can_widen(type, wider)) check(mc_widen(op, wider), exhaustive ? 140001 : 1100);
        }
    }
    check(mc_widen(mc_sum(MC_U32), MC_U64), MIB / 4 + 1);
}
