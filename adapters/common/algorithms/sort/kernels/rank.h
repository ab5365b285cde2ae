/* Built-in orders. A key is an unsigned integer here, and compares as its rank: its ordinal, with
 * the bits of `flip` inverted for a signed type and for descending order. */

#if MC_KEY_BYTES == 8
typedef uint64_t mc_rank;
#else
typedef uint32_t mc_rank;
#endif

MC_PRIMITIVE mc_rank mc_ordinal(mc_key key)
{
#if MC_FRACTION_BITS
    mc_rank sign = (mc_rank)1 << (8 * MC_KEY_BYTES - 1);
    mc_rank infinity = sign - ((mc_rank)1 << MC_FRACTION_BITS);
    mc_rank magnitude = key & (sign - 1);
    mc_rank ordinal = key > sign ? sign - 1 - magnitude : sign + magnitude;
    return magnitude > infinity ? sign + (sign - 1) : ordinal;
#else
    return key;
#endif
}

typedef struct {
    mc_rank flip, mask;
    uint32_t shift;
} mc_field;

/* The rank's bits from `begin_bit` up to `end_bit`, of which there is at least one. */
MC_PRIMITIVE mc_field mc_field_of(uint64_t flip, uint32_t begin_bit, uint32_t end_bit)
{
    mc_field field = {(mc_rank)flip, ~(mc_rank)0 >> (8 * sizeof(mc_rank) - (end_bit - begin_bit)),
                      begin_bit};
    return field;
}

MC_PRIMITIVE mc_rank mc_read_field(mc_field field, mc_key key)
{
    return (mc_ordinal(key) ^ field.flip) >> field.shift & field.mask;
}
