/* Numbers of every type, random inputs, and the serial reference of the operators. */
#include <math.h>
#include <string.h>

#include "algorithm_fixture.h"

size_t size_of(mc_type type)
{
    return type >= MC_F32 ? 4u << (type - MC_F32) : type >= MC_F16 ? 2 : 1u << type / 2;
}

bool is_float(mc_type type)
{
    return type >= MC_F16;
}

static bool is_signed(mc_type type)
{
    return type % 2 == 0;
}

static int fraction_bits(mc_type type)
{
    return type == MC_F16 ? 10 : type == MC_BF16 ? 7 : type == MC_F32 ? 23 : 52;
}

static uint64_t sign_bit(mc_type type)
{
    return (uint64_t)1 << (8 * size_of(type) - 1);
}

static uint64_t infinite_bits(mc_type type)
{
    return (sign_bit(type) - 1) >> fraction_bits(type) << fraction_bits(type);
}

static int lowest_exponent(mc_type type)
{
    return 1 - (int)(infinite_bits(type) >> fraction_bits(type) >> 1);
}

static double decode(mc_type type, uint64_t magnitude)
{
    if (magnitude >= infinite_bits(type)) return magnitude > infinite_bits(type) ? NAN : INFINITY;
    int places = fraction_bits(type), steps = (int)(magnitude >> places);
    if (steps) steps--;
    return ldexp((double)(magnitude - ((uint64_t)steps << places)),
                 lowest_exponent(type) + steps - places);
}

static uint64_t encode(mc_type type, double magnitude)
{
    int places = fraction_bits(type), lowest = lowest_exponent(type);
    if (isnan(magnitude)) return infinite_bits(type) | (uint64_t)1 << (places - 1);
    if (isinf(magnitude)) return infinite_bits(type);
    int exponent = ilogb(magnitude) > lowest ? ilogb(magnitude) : lowest;
    uint64_t bits = ((uint64_t)(exponent - lowest) << places) +
                    (uint64_t)rint(ldexp(magnitude, places - exponent));
    return bits < infinite_bits(type) ? bits : infinite_bits(type);
}

number get(mc_type type, const void *items, size_t i)
{
    uint64_t bits = 0, sign = sign_bit(type);
    memcpy(&bits, (const char *)items + i * size_of(type), size_of(type));
    if (is_float(type)) return copysign(decode(type, bits & ~sign), bits & sign ? -1 : 1);
    return is_signed(type) ? (number)(int64_t)((bits ^ sign) - sign) : (number)bits;
}

static uint64_t integer_bits(number value)
{
    return value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
}

void put(mc_type type, void *items, size_t i, number value)
{
    uint64_t bits = is_float(type)
                        ? encode(type, fabs((double)value)) | (signbit(value) ? sign_bit(type) : 0)
                        : integer_bits(value);
    memcpy((char *)items + i * size_of(type), &bits, size_of(type));
}

number lowest_of(mc_type type)
{
    return is_float(type) ? -INFINITY : is_signed(type) ? -(number)sign_bit(type) : 0;
}

number highest_of(mc_type type)
{
    return is_float(type) ? INFINITY : lowest_of(type) + (2 * (number)sign_bit(type) - 1);
}

mirror random_numbers(mc_type type, size_t n, bool special)
{
    if (!is_float(type)) return random_bytes(n, size_of(type));
    mirror array = mirror_of(n, size_of(type));
    for (size_t i = 0; i < n; i++) {
        number value = (number)(draw() % (special ? 4 * n : 8) + 1);
        if (special && draw() % 3 == 0) value = draw() % (2 * n) ? NAN : INFINITY;
        put(type, array.host, i, draw() % 2 ? value : -value);
    }
    upload_mirror(array);
    return array;
}

mirror random_runs(mc_type type, size_t n)
{
    mirror array = mirror_of(n, size_of(type));
    for (size_t i = 0; i < n;) {
        size_t length = 1 + draw() % (draw() % 64 ? 4 : n / 2 + 1);
        number key = (number)(draw() % 5);
        for (; length && i < n; length--, i++) {
            if (is_float(type) && key == 0) key = draw() % 2 ? -0.0 : 0.0;
            put(type, array.host, i, is_float(type) && key == 4 ? NAN : key);
        }
    }
    /* Chance would hardly give many runs of one in a row. */
    for (size_t i = n / 4; i < n / 4 + n / 16; i++)
        put(type, array.host, i, i % 2 ? 1 : 3);
    upload_mirror(array);
    return array;
}

bool starts_run(mc_type type, const void *keys, size_t i)
{
    return i == 0 || get(type, keys, i - 1) != get(type, keys, i);
}

const matrix unit_matrix = {{1, 0, 0, 1}, UINT32_MAX, UINT32_MAX};

mc_op matrix_product(void)
{
    mc_element element = mc_custom_element(
        "matrix", sizeof(matrix), "typedef struct { uint32_t cells[4], first, end; } matrix;");
    return mc_custom_op(element,
                        "if (a.end != b.first && a.end != 0xffffffffu)\n"
                        "    *(MC_GLOBAL volatile uint32_t *)(uintptr_t)8 = 0;\n"
                        "matrix c = {{0}, a.end == 0xffffffffu ? b.first : a.first, b.end};\n"
                        "for (int k = 0; k < 4; k++)\n"
                        "    c.cells[k] = a.cells[k & 2] * b.cells[k & 1] +\n"
                        "                 a.cells[k | 1] * b.cells[k | 2];\n"
                        "return c;",
                        &unit_matrix);
}

/* An odd determinant keeps long products from decaying to zero. */
mirror random_matrices(size_t n)
{
    mirror array = mirror_of(n, sizeof(matrix));
    for (uint32_t i = 0; i < n; i++)
        ((matrix *)array.host)[i] =
            (matrix){{draw() | 1, draw() << 1, draw(), draw() | 1}, i, i + 1};
    upload_mirror(array);
    return array;
}

tally tally_start(mc_op op, const void *initial)
{
    if (op.element.name) return (tally){0, initial ? *(const matrix *)initial : unit_matrix};
    mc_type type = op.element.type;
    number identity = op.kind == MC_OP_MIN ? highest_of(type) : lowest_of(type);
    tally total = {op.kind == MC_OP_SUM ? 0 : identity, unit_matrix};
    if (initial) tally_add(&total, mc_builtin_op(op.kind, type), initial, 0);
    return total;
}

static matrix multiply(matrix a, matrix b)
{
    const uint32_t *x = a.cells, *y = b.cells;
    return (matrix){{x[0] * y[0] + x[1] * y[2], x[0] * y[1] + x[1] * y[3],
                     x[2] * y[0] + x[3] * y[2], x[2] * y[1] + x[3] * y[3]},
                    a.end == UINT32_MAX ? b.first : a.first,
                    b.end};
}

void tally_add(tally *total, mc_op op, const void *items, size_t i)
{
    if (op.element.name) {
        total->product = multiply(total->product, ((const matrix *)items)[i]);
        return;
    }
    number item = get(op.input, items, i);
    if (op.kind != MC_OP_SUM) {
        if (op.kind == MC_OP_MIN ? item < total->value : item > total->value) total->value = item;
    } else if (is_float(op.element.type)) {
        total->value += item;
    } else {
        total->value = integer_bits(total->value) + integer_bits(item);
    }
}

void tally_store(const tally *total, mc_op op, void *results, size_t i)
{
    if (op.element.name)
        ((matrix *)results)[i] = total->product;
    else
        put(op.element.type, results, i, total->value);
}

size_t result_size(mc_op op)
{
    return op.element.name ? sizeof(matrix) : size_of(op.element.type);
}

mirror random_items(mc_op op, size_t n)
{
    return op.element.name ? random_matrices(n) : random_numbers(op.input, n, op.kind != MC_OP_SUM);
}
