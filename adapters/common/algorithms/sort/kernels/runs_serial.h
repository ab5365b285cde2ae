/* Merging for groups of one work-item. */

#define MC_FIRST_RUN 4
#define MC_STRIDE 32

typedef char mc_run_storage;

/* An item at one of two addresses, by masks. gcc would branch, unless on integers in registers. */
#define MC_ITEM_AT(type, first, a, b) \
    (*(MC_GLOBAL const type *)((uintptr_t)(b) ^ \
                               (((uintptr_t)(a) ^ (uintptr_t)(b)) & -(uintptr_t)(first))))

MC_HOT_FUNCTION void mc_take_either(mc_items to, int64_t place, bool first, mc_items a, mc_items b)
{
#if MC_KEY_IS_SCALAR && !MC_KEY_IS_FLOAT
    mc_key one = *a.keys, other = *b.keys;
    to.keys[place] = first ? one : other;
#else
    to.keys[place] = MC_ITEM_AT(mc_key, first, a.keys, b.keys);
#endif
    if (MC_HAS_VALUES) to.values[place] = MC_ITEM_AT(mc_value, first, a.values, b.values);
}

/* Copies the next MC_STRIDE items of one run if none of the other comes among them, as where many
 * keys are equal. Both runs have that many left. */
MC_PRIMITIVE bool mc_take_stride(mc_pair pair, int64_t *left, int64_t *right)
{
    mc_items low = mc_items_from(pair.left, *left), high = mc_items_from(pair.right, *right);
    bool crossed = mc_goes_before(high.keys[MC_STRIDE - 1], low.keys[0]);
    if (!(crossed | !mc_goes_before(high.keys[0], low.keys[MC_STRIDE - 1]))) return false;
    mc_items to = mc_items_from(pair.out, *left + *right), from = crossed ? high : low;
    MC_GLOBAL mc_key *__restrict keys = to.keys;
    for (uint32_t i = 0; i < MC_STRIDE; i++)
        keys[i] = from.keys[i];
    for (uint32_t i = 0; MC_HAS_VALUES && i < MC_STRIDE; i++)
        to.values[i] = from.values[i];
    *left += crossed ? 0 : MC_STRIDE;
    *right += crossed ? MC_STRIDE : 0;
    return true;
}

/* Works from both ends, with no branch on the keys: the two chains of loads overlap. Neither end
 * can leave a run in as many steps as the shorter run has items. */
MC_PRIMITIVE void mc_merge_serially(mc_pair pair)
{
    int64_t left = 0, right = 0;
    int64_t left_end = (int64_t)pair.left_count, right_end = (int64_t)pair.right_count;
    bool interleaved =
        left_end && right_end && mc_goes_before(pair.right.keys[0], pair.left.keys[left_end - 1]);
    while (interleaved && left < left_end && right < right_end) {
        uint64_t steps = mc_smaller(left_end - left, right_end - right);
        if (steps >= MC_STRIDE && mc_take_stride(pair, &left, &right)) continue;
        for (steps = mc_smaller(steps, MC_STRIDE); steps; steps--) {
            mc_items low = mc_items_from(pair.left, left), high = mc_items_from(pair.right, right);
            bool crossed = mc_goes_before(*high.keys, *low.keys);
            mc_take_either(pair.out, left + right, crossed, high, low);
            right += crossed;
            left += !crossed;

            low = mc_items_from(pair.left, left_end - 1);
            high = mc_items_from(pair.right, right_end - 1);
            crossed = mc_goes_before(*high.keys, *low.keys);
            mc_take_either(pair.out, left_end + right_end - 1, crossed, low, high);
            left_end -= crossed;
            right_end -= !crossed;
        }
    }
    int64_t place = left + right, end = left_end + right_end;
    for (; left < left_end && place < end; left++)
        mc_move_item(pair.out, place++, pair.left, left);
    for (; place < end; right++)
        mc_move_item(pair.out, place++, pair.right, right);
}

/* `to` may be `from`. */
MC_PRIMITIVE void mc_sort_by_insertion(mc_items from, mc_items to, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        mc_key key = from.keys[i];
        mc_value value;
        if (MC_HAS_VALUES) value = from.values[i];
        uint32_t place = i;
        for (; place && mc_goes_before(key, to.keys[place - 1]); place--)
            mc_move_item(to, place, to, place - 1);
        to.keys[place] = key;
        if (MC_HAS_VALUES) to.values[place] = value;
    }
}

MC_FUNCTION void mc_sort_tile(MC_LOCAL mc_run_storage *storage, mc_items items, mc_items spare,
                              bool into_spare, uint32_t count)
{
    for (uint32_t run = MC_FIRST_RUN; run < count; run *= 2)
        into_spare = !into_spare;
    mc_items from = into_spare ? spare : items, to = into_spare ? items : spare;
    for (uint32_t first = 0; first < count; first += MC_FIRST_RUN)
        mc_sort_by_insertion(mc_items_from(items, first), mc_items_from(from, first),
                             mc_min_u32(count - first, MC_FIRST_RUN));
    for (uint32_t run = MC_FIRST_RUN; run < count; run *= 2) {
        for (uint32_t first = 0; first < count; first += 2 * run)
            mc_merge_serially(mc_pair_at(from, to, count, run, first));
        mc_items merged = to;
        to = from;
        from = merged;
    }
}

MC_PRIMITIVE mc_pair mc_find_tile(MC_LOCAL mc_run_storage *storage, mc_pair pair, uint64_t first)
{
    return mc_tile_between(pair, first, mc_split(pair, first),
                           mc_split(pair, mc_tile_end(pair, first)));
}

MC_PRIMITIVE void mc_merge_tile(MC_LOCAL mc_run_storage *storage, mc_pair part)
{
    mc_merge_serially(part);
}
