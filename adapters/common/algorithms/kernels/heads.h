/* Where runs of keys start. */

MC_HOT_FUNCTION bool mc_follows_other(MC_GLOBAL const mc_key *key)
{
    return !mc_same(mc_key_load(key[-1]), mc_key_load(key[0]));
}

MC_HOT_FUNCTION bool mc_is_head(MC_GLOBAL const void *keys, uint64_t i)
{
    return i == 0 || mc_follows_other((MC_GLOBAL const mc_key *)keys + i);
}

/* Asks for the bytes that are a page after these, since a CPU's own prefetcher stops at the end of
 * one. They need not exist. */
MC_HOT_FUNCTION void mc_prefetch_after(MC_GLOBAL const void *start, uint32_t bytes)
{
#if MC_IS_SERIAL && defined(__x86_64__) && !defined(__CUDACC__)
    for (uint32_t at = 0; at < bytes; at += 64)
        __builtin_prefetch((const void *)((uintptr_t)start + 4096 + at), 0, 2);
#endif
}

#define MC_COUNTED_KEYS 256

/* With the first key set apart, the loops become vector code. */
MC_HOT_FUNCTION mc_count mc_count_heads(MC_GLOBAL const void *all, uint64_t begin, uint64_t end)
{
    mc_count heads = begin == 0;
    MC_GLOBAL const mc_key *keys = (MC_GLOBAL const mc_key *)all + begin + heads;
    uint64_t left = end - begin - heads;
    for (; left >= MC_COUNTED_KEYS; left -= MC_COUNTED_KEYS, keys += MC_COUNTED_KEYS) {
        mc_prefetch_after(keys, MC_COUNTED_KEYS * sizeof(mc_key));
        MC_INTERLEAVE
        for (uint32_t i = 0; i < MC_COUNTED_KEYS; i++)
            heads += mc_follows_other(keys + i);
    }
    for (uint32_t i = 0; i < left; i++)
        heads += mc_follows_other(keys + i);
    return heads;
}
