/* The loader's copy of an adapter's table, which has this version's size and no NULL slot. */
#ifndef LOADER_TABLE_H
#define LOADER_TABLE_H

#include <mc/adapter.h>

/* Fills `table` from the one that an adapter offers, or says why that one cannot be used. */
mc_status table_normalise(const mc_table *offered, mc_table *table);

/* Whether a normalised table's device_get is the adapter's own. */
bool table_describes_devices(const mc_table *table);

static inline const mc_table *table_of(const void *handle)
{
    return *(const mc_table *const *)handle;
}

/* CLEAR_<if_null> sets a failed call's result to NULL, where mc/slots.h names one. */
#define CLEAR_MC_REFUSE
#define CLEAR_MC_ACCEPT
#define CLEAR_MC_CLEAR(result) \
    if (result) *(result) = NULL;

#endif
