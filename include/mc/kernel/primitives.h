/* Warp and block primitives. One line at file scope makes a family of functions for one type:
 *
 *     MC_BLOCK_SCAN(sums, float, MC_PLUS, 128, 4)
 *
 *     MC_LOCAL_STORAGE sums_storage storage;
 *     float total = sums_inclusive(&storage, items, count);
 *
 * A team is the WIDTH work-items that make a call together. Each has ITEMS items in a private
 * array, and together they hold a tile of WIDTH * ITEMS items. The files below list the families.
 *
 * - `count` is how many of the tile's items are valid, from its start: 0 to WIDTH * ITEMS.
 *   Operators never see the others. It is the same for the whole team, as are initial values and
 *   bit ranges.
 * - Items are blocked unless a name says otherwise: work-item r holds those from r * ITEMS.
 * - `storage` points to an MC_LOCAL_STORAGE variable of the team's own. Nothing else may be using
 *   it when a call starts, and it is free when the call returns, for another member of a union too.
 * - For MC_BLOCK_ families the team is the group, whose size must be WIDTH: any from 1 to 1024.
 * - For MC_WARP_ families it is a logical warp of 1 to 32 consecutive work-items, and WIDTH must
 *   divide the group's size. Warps have their own counts, but EVERY work-item of the group must
 *   make the same calls in the same order, since they hold barriers where there are no shuffles.
 * - A team of one meets no barrier, and runs plain loops.
 *
 * MC_PLUS, MC_MINUS, MC_MINIMUM, MC_MAXIMUM, MC_LESS, MC_GREATER and MC_EQUAL are operators for any
 * arithmetic type; minimum and maximum ignore NaNs. mc_blocked_index, mc_striped_index and
 * mc_warp_striped_index take (WIDTH, ITEMS, i), and say where in the tile this work-item's item `i`
 * stands in that arrangement.
 */
#ifndef MC_KERNEL_PRIMITIVES_H
#define MC_KERNEL_PRIMITIVES_H

#include "port_team.h"

#include "block/team.h"

#include "block/scan.h"
#include "block/tile.h"

#include "block/histogram.h"
#include "block/merge_sort.h"
#include "block/neighbours.h"
#include "block/radix_rank.h"
#include "block/radix_sort.h"
#include "block/run_decode.h"
#include "block/segments.h"

#endif
