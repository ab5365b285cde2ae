/* MC_F16 and MC_BF16 to and from float, in plain arithmetic so that every device and the host give
 * the same bits. Rounding is to the nearest, and ties go to even.
 *
 * The host includes algorithms/host_half.h. A kernel text includes no header in angle brackets,
 * even in a dead branch, since that would keep its programs out of the disk cache. */
#ifndef KIT_ALGORITHMS_HALF_H
#define KIT_ALGORITHMS_HALF_H

typedef union {
    float value;
    uint32_t bits;
} mc_float_view;

MC_HOT_FUNCTION float mc_float_of_bits(uint32_t bits)
{
    mc_float_view view;
    view.bits = bits;
    return view.value;
}

MC_HOT_FUNCTION uint32_t mc_bits_of_float(float value)
{
    mc_float_view view;
    view.value = value;
    return view.bits;
}

/* By masks: where a compiler makes a branch of a choice, it gives up on vector code. */
MC_HOT_FUNCTION uint32_t mc_either(bool first, uint32_t a, uint32_t b)
{
    return b ^ ((a ^ b) & -(uint32_t)first);
}

MC_HOT_FUNCTION float mc_bf16_to_float(uint16_t bits)
{
    return mc_float_of_bits((uint32_t)bits << 16);
}

MC_HOT_FUNCTION uint16_t mc_float_to_bf16(float value)
{
    uint32_t bits = mc_bits_of_float(value);
    return (
        uint16_t)(mc_either(value != value, bits | 0x400000, bits + 0x7fff + (bits >> 16 & 1)) >>
                  16);
}

MC_HOT_FUNCTION float mc_f16_to_float(uint16_t bits)
{
    int32_t magnitude = bits & 0x7fff;
    uint32_t normal =
        ((uint32_t)magnitude << 13) + mc_either(magnitude >= 0x7c00, 0x70000000, 0x38000000);
    uint32_t subnormal = mc_bits_of_float((float)magnitude * 0x1p-24f);
    return mc_float_of_bits(mc_either(magnitude < 0x400, subnormal, normal) | (bits & 0x8000u)
                                                                                  << 16);
}

MC_HOT_FUNCTION uint16_t mc_float_to_f16(float value)
{
    uint32_t sign = mc_bits_of_float(value) >> 16 & 0x8000;
    uint32_t magnitude = mc_bits_of_float(value) & 0x7fffffff;
    uint32_t normal = (magnitude - 0x38000000 + 0xfff + (magnitude >> 13 & 1)) >> 13;
    /* Next to 0.5, a float's last place is that of the subnormals, so the addition rounds. */
    uint32_t subnormal = mc_bits_of_float(mc_float_of_bits(magnitude) + 0.5f) & 0x7ff;
    uint32_t finite = mc_either(magnitude < 0x38800000, subnormal, normal);
    uint32_t beyond = mc_either(magnitude > 0x7f800000, 0x7e00, 0x7c00);
    return (uint16_t)(sign | mc_either(magnitude >= 0x47800000, beyond, finite));
}

#endif
