/* Keys and their values, in two arrays. Without MC_HAS_VALUES the second is never touched. */

#define MC_TILE (MC_GROUP_SIZE * MC_ITEMS)

typedef struct {
    MC_GLOBAL mc_key *keys;
    MC_GLOBAL mc_value *values;
} mc_items;

MC_PRIMITIVE mc_items mc_items_at(MC_GLOBAL mc_key *keys, MC_GLOBAL mc_value *values,
                                  uint64_t first)
{
    mc_items items = {keys + first, values + (MC_HAS_VALUES ? first : 0)};
    return items;
}

MC_PRIMITIVE mc_items mc_items_from(mc_items items, uint64_t first)
{
    return mc_items_at(items.keys, items.values, first);
}

MC_PRIMITIVE void mc_move_item(mc_items to, uint64_t place, mc_items from, uint64_t index)
{
    to.keys[place] = from.keys[index];
    if (MC_HAS_VALUES) to.values[place] = from.values[index];
}

/* A work-item's values, as the block sorts take them. */
#define MC_CARRIED(values) (MC_HAS_VALUES ? (values) : (mc_value *)0)
