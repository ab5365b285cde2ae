/* MC_ADAPTERS: which adapters are opened, and which of their devices are used in what order. */
#ifndef LOADER_SELECTION_H
#define LOADER_SELECTION_H

#include "adapter.h"
#include "words.h"

typedef enum { ANY_DEVICE, BY_TYPE, BY_ORDINAL } filter_kind;

/* One adapter with one filter: "cuda:0,1" is two rules. */
typedef struct {
    bool excludes;
    word adapter; /* a name, "*" or a path */
    file_id file; /* of a path */
    filter_kind filter;
    uint64_t value;
} rule;

typedef struct {
    char *text; /* the rules point into it */
    rule *rules;
    size_t rule_count;
} selection;

/* Reads the variable and finds the adapters it may mean. Whether or not that fails, the caller owns
 * the selection's two arrays and the list. */
mc_status selection_read(selection *self, adapter **adapters);

bool selection_opens(const selection *self, const adapter *candidate);

/* Stores the selected devices in order of preference, and gives their number. `devices` has room
 * for those of all adapters. */
size_t selection_choose(const selection *self, const adapter *adapters, mc_device **devices);

/* Whether a rule that names no path can mean any of the adapters. */
bool rule_finds_adapter(const rule *self, const adapter *adapters);

#endif
