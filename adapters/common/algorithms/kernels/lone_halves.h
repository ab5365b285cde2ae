/* For a text whose loops take one item at a time. A processor's own conversions of MC_F16 are far
 * shorter than those of half.h, but gcc makes no vector code of them. Only the payload of a NaN may
 * differ. */
#if defined(__FLT16_MAX__) && (defined(__F16C__) || defined(__aarch64__)) && \
    !defined(__CUDACC__) && !defined(__OPENCL_C_VERSION__)
typedef union {
    _Float16 value;
    uint16_t bits;
} mc_half_view;

MC_HOT_FUNCTION float mc_lone_f16_to_float(uint16_t bits)
{
    return (mc_half_view){.bits = bits}.value;
}

MC_HOT_FUNCTION uint16_t mc_lone_float_to_f16(float value)
{
    return (mc_half_view){(_Float16)value}.bits;
}

#define mc_f16_to_float mc_lone_f16_to_float
#define mc_float_to_f16 mc_lone_float_to_f16
#endif
