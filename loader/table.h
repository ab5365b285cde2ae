/* The loader's copy of an adapter's table, which has this version's size and no NULL slot. */
#ifndef LOADER_TABLE_H
#define LOADER_TABLE_H

#include <string.h>

#include <mc/adapter.h>

/* Fills `table` from the one that an adapter offers, or says why that one cannot be used. */
mc_status table_normalise(const mc_table *offered, mc_table *table);

/* Whether a normalised table's device_get is the adapter's own. */
bool table_describes_devices(const mc_table *table);

static inline const mc_table *table_of(const void *handle)
{
    return *(const mc_table *const *)handle;
}

/* The three things that `if_null` in mc/slots.h says: where a failed call's NULL result goes,
 * whether a NULL handle succeeds, and whether to keep code that is for public calls only. */
#define RESULT_MC_REFUSE NULL
#define RESULT_MC_ACCEPT NULL
#define RESULT_MC_CLEAR(result) result
#define RESULT_MC_INTERNAL NULL

#define ACCEPTS_MC_REFUSE false
#define ACCEPTS_MC_ACCEPT true
#define ACCEPTS_MC_CLEAR(result) false

#define KEEP(...) __VA_ARGS__
#define SKIP(...)
#define IF_PUBLIC_MC_REFUSE KEEP
#define IF_PUBLIC_MC_ACCEPT KEEP
#define IF_PUBLIC_MC_CLEAR(result) KEEP
#define IF_PUBLIC_MC_INTERNAL SKIP

/* These two read and write a pointer of any type. */
static inline void *load_pointer(const void *place)
{
    void *value;
    memcpy(&value, place, sizeof value);
    return value;
}

static inline void store_pointer(void *place, const void *value)
{
    memcpy(place, &value, sizeof value);
}

#endif
