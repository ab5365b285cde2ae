/* An mc_op: items of mc_source, perhaps mapped to mc_input, are combined as mc_value and stored as
 * mc_result. The host asks for integer sums in unsigned types, where they wrap. */

#define MC_SUM 0
#define MC_MIN 1
#define MC_MAX 2
#define MC_CUSTOM 3

/* Whether the order of operands, and their grouping, may change. */
#define MC_OP_COMMUTES (MC_OP != MC_CUSTOM)
#define MC_OP_IS_EXACT (MC_OP != MC_CUSTOM && !MC_RESULT_IS_FLOAT)

#if MC_OP == MC_CUSTOM
#include "lone_halves.h"
#endif

typedef mc_result_value mc_value;

#if MC_OP != MC_CUSTOM
MC_HOT_FUNCTION mc_value mc_combine(mc_value a, mc_value b)
{
#if MC_OP == MC_SUM
    return (mc_value)(a + b);
#else
    return (MC_OP == MC_MIN ? b < a : a < b) ? b : a;
#endif
}
#endif

/* Min and max never meet a NaN: it enters as their identity. */
MC_HOT_FUNCTION mc_value mc_admit(mc_value value)
{
#if MC_RESULT_IS_FLOAT && (MC_OP == MC_MIN || MC_OP == MC_MAX)
    return mc_combine(mc_float_of_bits(MC_OP == MC_MIN ? 0x7f800000u : 0xff800000u), value);
#else
    return value;
#endif
}

MC_HOT_FUNCTION mc_value mc_raw_value_at(const mc_arguments *args, uint64_t i)
{
    mc_source_value item = mc_source_load(((MC_GLOBAL const mc_source *)args->in)[i]);
#if MC_HAS_MAP
    return mc_input_load(mc_input_store(mc_map(item, i, args->data)));
#else
    return item;
#endif
}

MC_HOT_FUNCTION mc_value mc_value_at(const mc_arguments *args, uint64_t i)
{
    return mc_admit(mc_raw_value_at(args, i));
}

MC_HOT_FUNCTION void mc_set_result(const mc_arguments *args, uint64_t i, mc_value value)
{
    ((MC_GLOBAL mc_result *)args->out)[i] = mc_result_store(value);
}

/* The initial value, or the identity. */
MC_HOT_FUNCTION mc_value mc_seed(const mc_arguments *args)
{
#if MC_RESULT_BYTES > 8
    return *(MC_GLOBAL const mc_result *)args->long_seed;
#else
    union {
        uint64_t bits;
        mc_result result;
    } seed;
    seed.bits = args->short_seed;
    return mc_admit(mc_result_load(seed.result));
#endif
}
