/* Whether a key starts a run. */
MC_HOT_FUNCTION bool mc_is_head(MC_GLOBAL const void *keys, uint64_t i)
{
    MC_GLOBAL const mc_key *key = (MC_GLOBAL const mc_key *)keys + i;
    return i == 0 || !mc_same(mc_key_load(key[-1]), mc_key_load(key[0]));
}

/* The same for the keys of a range, in a loop that becomes vector code. */
MC_HOT_FUNCTION mc_count mc_count_heads(MC_GLOBAL const void *keys, uint64_t begin, uint64_t end)
{
    MC_GLOBAL const mc_key *key = (MC_GLOBAL const mc_key *)keys;
    mc_count heads = begin == 0;
    for (uint64_t i = begin + heads; i < end; i++)
        heads += !mc_same(mc_key_load(key[i - 1]), mc_key_load(key[i]));
    return heads;
}
