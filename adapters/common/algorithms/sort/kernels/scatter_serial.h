/* A radix pass for groups of one work-item. */

typedef struct {
    struct {
        mc_digit_sums_storage sums;
    } in_turn;
    uint64_t next[MC_DIGITS]; /* the place for each digit's next key */
} mc_scatter_storage;

MC_PRIMITIVE void mc_scatter_share(MC_LOCAL mc_scatter_storage *storage, mc_pass pass,
                                   uint64_t first, uint32_t count)
{
    for (uint64_t i = first; i < first + count; i++) {
        mc_key key = pass.from.keys[i];
        uint64_t place = storage->next[mc_read_field(pass.digit, key)]++;
        pass.to.keys[place] = key;
        if (MC_HAS_VALUES) pass.to.values[place] = pass.from.values[i];
    }
}

MC_PRIMITIVE void mc_place_digits_alone(MC_LOCAL uint64_t *next, mc_pass pass, uint32_t n)
{
    for (uint32_t digit = 0; digit < MC_DIGITS; digit++)
        next[digit] = 0;
    for (uint32_t i = 0; i < n; i++)
        next[mc_read_field(pass.digit, pass.from.keys[i])]++;
    uint64_t place = 0;
    for (uint32_t digit = 0; digit < MC_DIGITS; digit++) {
        uint64_t count = next[digit];
        next[digit] = place;
        place += count;
    }
}

/* The whole sort, for an input that is not worth a second launch. */
MC_KERNEL void mc_sort_alone(MC_GLOBAL mc_key *keys, MC_GLOBAL mc_value *values,
                             MC_GLOBAL mc_key *spare_keys, MC_GLOBAL mc_value *spare_values,
                             uint32_t n, uint64_t flip, uint32_t begin_bit, uint32_t end_bit)
{
    MC_LOCAL_STORAGE mc_scatter_storage storage;
    mc_items items = {keys, values}, spare = {spare_keys, spare_values};
    uint32_t findings = mc_survey_neighbours(keys, n, mc_field_of(flip, begin_bit, end_bit));
    for (uint32_t pass = 0; pass < MC_KEY_BYTES; pass++) {
        if (!mc_pass_is_needed(findings, pass)) continue;
        mc_pass plan = mc_plan_pass(items, spare, findings, flip, begin_bit, end_bit, pass);
        mc_place_digits_alone(storage.next, plan, n);
        mc_scatter_share(&storage, plan, 0, n);
    }
    if (mc_items_are_spare(findings, MC_MOST_PASSES))
        for (uint32_t i = 0; i < n; i++)
            mc_move_item(items, i, spare, i);
}
