/* Each kind of thing that a program may have many of. */
#ifndef CROWDS_H
#define CROWDS_H

#include "../stress/stress.h"

typedef struct {
    const char *name;
    size_t usual;
    /* Makes `count` of them, uses each while all exist, and ends them, oldest first. `things` has
     * room for as many pointers. False if the device has no such thing. */
    bool (*run)(mc_queue *queue, void **things, size_t count);
} crowd;

extern const crowd crowds[];
extern const size_t crowd_count;

#endif
