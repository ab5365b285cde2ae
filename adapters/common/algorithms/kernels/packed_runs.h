/* Reduction by key of 4-byte keys and integers, on a CPU that can pack a vector's lanes. Heads are
 * never visited one by one, so the time does not depend on the lengths of the runs. */

#if defined(MC_SUM_LANES) && MC_OP_IS_EXACT && defined(__AVX512DQ__) && MC_KEYS_ARE_BITS && \
    MC_KEY_BYTES == 4 && MC_RESULT_BYTES == 4
#define MC_PACKED_ITEMS 512

typedef int mc_words __attribute__((vector_size(4 * MC_SUM_LANES)));
typedef mc_words mc_loose_words __attribute__((aligned(4), may_alias));

/* Writes a whole vector, which starts with the marked lanes. */
MC_HOT_FUNCTION void mc_pack(__private void *to, mc_words lanes, uint16_t marks)
{
    *(__private mc_loose_words *)to = __builtin_ia32_compresssi512_mask(lanes, lanes, marks);
}

/* As mc_sweep_whole_stretch, for whole vectors of up to MC_PACKED_ITEMS in all. */
MC_HOT_FUNCTION void mc_sweep_packing(const mc_arguments *args, uint64_t begin, uint64_t end,
                                      mc_value *total, mc_count *runs)
{
    mc_key keys[MC_PACKED_ITEMS];
    mc_value before[1 + MC_PACKED_ITEMS];
    before[0] = -*total;
    mc_sums carries = 0;
    size_t count = 0;
    for (uint64_t i = begin; i < end; i += MC_SUM_LANES) {
        MC_GLOBAL const mc_key *from = (MC_GLOBAL const mc_key *)args->beside + i;
        mc_prefetch_after(from, sizeof(mc_words));
        mc_prefetch_after((MC_GLOBAL const mc_source *)args->in + i, sizeof(mc_words));
        mc_words own = *(MC_GLOBAL const mc_loose_words *)from;
        uint16_t heads =
            __builtin_ia32_cvtd2mask512(own != *(MC_GLOBAL const mc_loose_words *)(from - 1));
        mc_sums values = mc_values_at(args, i);
        mc_pack(keys + count, own, heads);
        mc_pack(before + 1 + count, (mc_words)(mc_running_sums(values, &carries) - values), heads);
        count += __builtin_popcount(heads);
    }
    MC_GLOBAL mc_result *results = (MC_GLOBAL mc_result *)args->out + *runs - 1;
    for (size_t i = 0; i < count; i++)
        results[i] = before[i + 1] - before[i];
    for (size_t i = 0; args->out_beside && i < count; i++)
        ((MC_GLOBAL mc_key *)args->out_beside)[*runs + i] = keys[i];
    *total = carries[0] - before[count];
    *runs += count;
}
#endif
