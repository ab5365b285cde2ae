/* The passes of a radix sort, from the lowest digit up. Only those that would move something run.
 * Each of them takes the items from the user's arrays to the spare ones, or back. */

typedef struct {
    mc_rank varying;
    uint32_t disordered;
} mc_survey;

MC_PRIMITIVE void mc_survey_pair(mc_survey *survey, mc_rank earlier, mc_rank later)
{
    survey->varying |= earlier ^ later;
    survey->disordered |= later < earlier;
}

MC_PRIMITIVE uint32_t mc_findings_of(mc_survey survey)
{
    uint32_t findings = survey.disordered ? MC_DISORDERED : 0;
    for (uint32_t pass = 0; pass < MC_KEY_BYTES; pass++)
        if (survey.varying >> pass * MC_DIGIT_BITS & (MC_DIGITS - 1)) findings |= 1u << pass;
    return findings;
}

/* A share's survey also covers the step to the next share. */
MC_PRIMITIVE uint32_t mc_surveyed_count(uint64_t share, uint64_t n)
{
    return (uint32_t)mc_smaller(share + 1, n - mc_share_begin(share));
}

/* This work-item's part of the findings about `count` keys. */
MC_PRIMITIVE uint32_t mc_survey_neighbours(MC_GLOBAL const mc_key *keys, uint32_t count,
                                           mc_field field)
{
    mc_survey survey = {0, 0};
    for (MC_MY_INDICES(i, count - 1))
        mc_survey_pair(&survey, mc_read_field(field, keys[i]),
                       mc_read_field(field, keys[(size_t)i + 1]));
    return mc_findings_of(survey);
}

MC_PRIMITIVE uint32_t mc_needed_passes(uint32_t findings)
{
    return findings & MC_DISORDERED ? findings ^ MC_DISORDERED : 0;
}

MC_PRIMITIVE bool mc_pass_is_needed(uint32_t findings, uint32_t pass)
{
    return mc_needed_passes(findings) >> pass & 1;
}

/* Where the items are before a pass. MC_MOST_PASSES asks where they end. */
MC_PRIMITIVE bool mc_items_are_spare(uint32_t findings, uint32_t pass)
{
    return mc_popcount(mc_needed_passes(findings) & ((1u << pass) - 1)) % 2;
}

MC_PRIMITIVE mc_field mc_digit_of_pass(uint64_t flip, uint32_t begin_bit, uint32_t end_bit,
                                       uint32_t pass)
{
    begin_bit += pass * MC_DIGIT_BITS;
    return mc_field_of(flip, begin_bit, mc_min_u32(begin_bit + MC_DIGIT_BITS, end_bit));
}

typedef struct {
    mc_items from, to;
    mc_field digit;
} mc_pass;

MC_PRIMITIVE mc_pass mc_plan_pass(mc_items items, mc_items spare, uint32_t findings, uint64_t flip,
                                  uint32_t begin_bit, uint32_t end_bit, uint32_t pass)
{
    bool back = mc_items_are_spare(findings, pass);
    mc_pass plan = {back ? spare : items, back ? items : spare,
                    mc_digit_of_pass(flip, begin_bit, end_bit, pass)};
    return plan;
}

/* One scan of the digits' totals, which leaves each digit's first place in `next`. */
#define MC_OWN_DIGITS MC_DIGITS_PER_ITEM(MC_DIGIT_BITS, MC_GROUP_SIZE)
MC_BLOCK_SCAN(mc_digit_sums, uint64_t, MC_PLUS, MC_GROUP_SIZE, MC_OWN_DIGITS)

MC_PRIMITIVE void mc_place_digits(MC_LOCAL mc_digit_sums_storage *storage,
                                  MC_GLOBAL const uint64_t *totals, MC_LOCAL uint64_t *next)
{
    uint32_t first = mc_blocked_index(MC_GROUP_SIZE, MC_OWN_DIGITS, 0);
    uint64_t places[MC_OWN_DIGITS];
    for (uint32_t i = 0; i < MC_OWN_DIGITS; i++)
        places[i] = first < MC_DIGITS ? totals[first + i] : 0;
    mc_digit_sums_exclusive(storage, places, MC_DIGITS, 0);
    for (uint32_t i = 0; i < MC_OWN_DIGITS; i++)
        if (first < MC_DIGITS) next[first + i] = places[i];
    mc_team_sync(MC_GROUP_SIZE);
}
