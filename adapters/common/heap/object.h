/* The heap's handle, and what the files of this folder share. */
#ifndef KIT_HEAP_OBJECT_H
#define KIT_HEAP_OBJECT_H

#include <sys/types.h>

#include "heap/heap.h"
#include "heap/plan.h"

/* A queue with launches on a MC_HEAP_FAIL_WAIT heap that it has not waited for. */
typedef struct heap_user {
    uint64_t queue_serial;
    uint64_t failures_before; /* as last read when the first of them was queued */
    struct heap_user *next;
} heap_user;

struct mc_heap {
    const mc_table *table;
    mc_device *device;
    mc_heap_options options; /* `memory` is the caller's, or NULL; `size` is under heap_enter */
    void *memory;
    void *ref;

    /* Under heap_enter. */
    size_t mapped; /* of a heap that can grow */
    heap_plan plan;

    /* Under kit_lock. */
    pid_t entered_by; /* a process, so that a forked child does not wait for a parent's thread */
    LIST_ENTRY(mc_heap) watch_link;
    heap_user *users;
    uint64_t failures_seen;
};

/* Excludes other host calls on the heap. The second pair is for callers under kit_lock. */
void heap_enter(mc_heap *heap);
void heap_leave(mc_heap *heap);
bool heap_try_enter_locked(mc_heap *heap);
void heap_leave_locked(mc_heap *heap);

/* Copies on the device's service stream, between the host and the heap. Done on return. */
mc_status heap_copy(mc_heap *heap, void *to, const void *from, size_t size);

/* Reads the header, and reports one that is damaged or that has refused code of another layout. */
mc_status heap_read_header(mc_heap *heap, mc_heap_header *header);

/* Starts and ends the watch that MC_HEAP_FAIL_WAIT asks for, and tells it of a reset. */
void heap_watch(mc_heap *heap);
void heap_unwatch(mc_heap *heap);
void heap_forget_failures(mc_heap *heap);

#endif
