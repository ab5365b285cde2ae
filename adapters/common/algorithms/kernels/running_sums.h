/* Running sums in vector registers, for a CPU's groups of one: no compiler finds them in a loop. */

#if MC_IS_SERIAL && defined(__clang__) && defined(__OPENCL_C_VERSION__) && MC_OP == MC_SUM && \
    (!MC_RESULT_IS_FLOAT || MC_SOURCE_BYTES >= 4) && !MC_HAS_MAP
#define MC_SUM_LANES 16

typedef mc_value mc_sums __attribute__((ext_vector_type(MC_SUM_LANES)));

/* In an array, a vector is aligned only as its items are. */
typedef mc_source mc_source_lanes
    __attribute__((ext_vector_type(MC_SUM_LANES), aligned(sizeof(mc_source))));
typedef mc_sums mc_result_lanes __attribute__((aligned(sizeof(mc_result))));

MC_HOT_FUNCTION mc_sums mc_values_at(const mc_arguments *args, uint64_t i)
{
    MC_GLOBAL const mc_source *first = (MC_GLOBAL const mc_source *)args->in + i;
    return __builtin_convertvector(*(MC_GLOBAL const mc_source_lanes *)first, mc_sums);
}

MC_HOT_FUNCTION void mc_set_results(const mc_arguments *args, uint64_t i, mc_sums values)
{
    *(MC_GLOBAL mc_result_lanes *)((MC_GLOBAL mc_result *)args->out + i) = values;
}

#define MC_FOUR_FROM(i) (i), (i) + 1, (i) + 2, (i) + 3
#define MC_SHIFT_LANES(values, fill, by) \
    __builtin_shufflevector(fill, values, MC_FOUR_FROM(16 - (by)), MC_FOUR_FROM(20 - (by)), \
                            MC_FOUR_FROM(24 - (by)), MC_FOUR_FROM(28 - (by)))

/* Gives each of `values` the sum of those up to it and of `carry`, which has the same value in
 * every lane and then takes in all of `values`. */
MC_HOT_FUNCTION mc_sums mc_running_sums(mc_sums values, mc_sums *carry)
{
    /* For floats -0, their true identity. With +0 clang would shift by an instruction that, on
     * AMD's cores, waits for the vector before. */
    const mc_sums zero = -(mc_sums)0;
    values += MC_SHIFT_LANES(values, zero, 1);
    values += MC_SHIFT_LANES(values, zero, 2);
    values += MC_SHIFT_LANES(values, zero, 4);
    values += MC_SHIFT_LANES(values, zero, 8);
    mc_sums sums = *carry + values;
    *carry += values.sf;
    return sums;
}
#endif
