/* One file that may be an adapter, from being found to being loaded or refused. */
#ifndef LOADER_ADAPTER_H
#define LOADER_ADAPTER_H

#include <limits.h>
#include <stdatomic.h>
#include <sys/types.h>

#include <mc/adapter.h>

typedef struct {
    dev_t device;
    ino_t inode;
} file_id;

typedef struct {
    mc_device *handle;
    uint64_t type; /* an mc_device_type */
    uint64_t ordinal;
} found_device;

enum { REASON_BYTES = 4096 };

typedef struct adapter {
    struct adapter *next;
    file_id file;       /* zero if the file cannot be reached */
    bool named_by_path; /* in MC_ADAPTERS */
    char name[NAME_MAX + 1];

    /* Set last, with release order, so that a child forked meanwhile sees all or nothing of the
     * fields that follow. */
    atomic_bool settled;
    mc_adapter_state state;
    void *library;
    found_device *devices;
    size_t device_count;
    mc_table table;
    mc_loader_services services;
    char reason[REASON_BYTES];

    char path[];
} adapter;

static inline bool same_file(file_id first, file_id second)
{
    return first.inode && first.inode == second.inode && first.device == second.device;
}

/* Loads or refuses `self`, one of `all`. Fails, leaving it unsettled, only for lack of memory or
 * for a user's bad setting: refusing it then would quietly put the program on another device.
 * Calls must not overlap. */
mc_status adapter_load(adapter *self, const adapter *all);

/* Settles an adapter as deselected or refused. */
void adapter_dismiss(adapter *self, mc_adapter_state state, const char *reason);

#endif
