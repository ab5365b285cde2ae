/* The handles that the program holds while a layer is on.
 *
 * An adapter's handle is an address, which malloc gives out again right after it is destroyed. So
 * the program gets a token in its place: a number that is no address and never recurs. Only devices
 * and default pools, which live as long as the process, go by their addresses. */
#ifndef LOADER_LAYERS_HANDLES_H
#define LOADER_LAYERS_HANDLES_H

#include <mc/mc.h>

#include "leaks.h"
#include "tree.h"

typedef enum { NO_HANDLE, DEVICE, QUEUE, EVENT, POOL, HEAP, SNAPSHOT, PROGRAM, KERNEL } handle_kind;

typedef struct peer_link {
    struct peer_link *next;
    const struct handle_record *device;
} peer_link;

typedef struct handle_record {
    tree_node node; /* its key is what the program holds */
    handle_kind kind;
    void *object; /* the adapter's handle */
    struct handle_record *device;
    origin origin;                            /* zero if it is borrowed */
    const struct handle_record *next_freeing; /* see blocks_first_freeing_device */
    union {
        peer_link *peers;                  /* of a device: those whose memory it may use */
        struct handle_record *next_kernel; /* of a program and its kernels */
        void *memory; /* of a heap: its block, or NULL if that is the caller's */
        struct {
            mc_memory_kind kind;
            bool exact; /* its blocks may not be enlarged for guards */
            mc_out_of_memory_callback *callback;
            void *callback_data;
        } pool;
    };
} handle_record;

/* Does nothing for a device that is known. */
mc_status handle_add_device(mc_device *device);

/* Finds the record of what the program passed as `name`, without reading what that points at. */
mc_status handle_find(const void *held, handle_kind kind, const char *name, handle_record **found);

/* Takes over `record`, from calloc, with its kind and object set, for a handle that a call on
 * `parent` gave. Gives the record that stands for the object, which may be an earlier one. */
handle_record *handle_add(handle_record *record, handle_record *parent, bool lasts);

/* Frees the record, and those of a program's kernels. */
void handle_end(handle_record *record);

mc_status handle_add_peer(handle_record *device, const handle_record *other);

/* These two need the lock. */
bool handle_reaches(const handle_record *device, const handle_record *other);
void handles_walk(void (*visit)(void *record));

const char *handle_noun(handle_kind kind);

#endif
