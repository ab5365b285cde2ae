#include "algorithms/element.h"

#include <string.h>

#include "algorithms/host_half.h"

static uint64_t extreme_bits(mc_type type, bool highest)
{
    static const uint64_t infinities[] = {[MC_F16] = 0x7c00,
                                          [MC_BF16] = 0x7f80,
                                          [MC_F32] = 0x7f800000,
                                          [MC_F64] = 0x7ff0000000000000};
    uint64_t sign = (uint64_t)1 << (8 * kit_type_size(type) - 1);
    if (kit_type_is_float(type)) return infinities[type] | (highest ? 0 : sign);
    if (kit_type_is_signed_integer(type)) return highest ? sign - 1 : sign;
    return highest ? UINT64_MAX : 0;
}

void kit_op_identity(mc_op op, void *identity)
{
    uint64_t bits = op.kind == MC_OP_SUM ? 0 : extreme_bits(op.element.type, op.kind == MC_OP_MIN);
    memcpy(identity, op.kind == MC_OP_CUSTOM ? op.identity : &bits, kit_element_size(op.element));
}

/* Each size has its own copy, which compiles to one load. */
static uint64_t read_bits(mc_type type, const void *value)
{
    uint16_t half;
    uint32_t word;
    uint64_t bits;
    switch (kit_type_size(type)) {
    case 1:
        return *(const uint8_t *)value;
    case 2:
        memcpy(&half, value, sizeof half);
        return half;
    case 4:
        memcpy(&word, value, sizeof word);
        return word;
    default:
        memcpy(&bits, value, sizeof bits);
        return bits;
    }
}

uint64_t kit_read_integer(mc_type type, const void *value)
{
    uint64_t bits = read_bits(type, value);
    uint64_t sign = kit_type_is_signed_integer(type) ? extreme_bits(type, false) : 0;
    return (bits ^ sign) - sign;
}

double kit_read_float(mc_type type, const void *value)
{
    union {
        uint16_t half;
        float single;
        double real;
        uint64_t bits;
    } read = {.bits = read_bits(type, value)};
    if (type == MC_F16) return mc_f16_to_float(read.half);
    if (type == MC_BF16) return mc_bf16_to_float(read.half);
    return type == MC_F32 ? read.single : read.real;
}
