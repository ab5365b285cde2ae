/* Where runs of keys start. */

MC_HOT_FUNCTION bool mc_follows_other(MC_GLOBAL const mc_key *key)
{
    return !mc_same(mc_key_load(key[-1]), mc_key_load(key[0]));
}

MC_HOT_FUNCTION bool mc_is_head(MC_GLOBAL const void *keys, uint64_t i)
{
    return i == 0 || mc_follows_other((MC_GLOBAL const mc_key *)keys + i);
}

/* With the first key set apart, the loop becomes vector code. */
MC_HOT_FUNCTION mc_count mc_count_heads(MC_GLOBAL const void *keys, uint64_t begin, uint64_t end)
{
    mc_count heads = begin == 0;
    MC_INTERLEAVE
    for (uint64_t i = begin + heads; i < end; i++)
        heads += mc_follows_other((MC_GLOBAL const mc_key *)keys + i);
    return heads;
}
