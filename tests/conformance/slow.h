/* Work that is still running when the call after it is made, so that a missing wait shows. */
#ifndef CONFORMANCE_SLOW_H
#define CONFORMANCE_SLOW_H

#include "fixture.h"

/* The caller destroys it. It is NULL for a device with no compiler, where a fill does the store. */
mc_program *build_slow_store(mc_device *for_device);

/* Queues a kernel that computes for some milliseconds, and then sets *word. */
void store_slowly(mc_queue *on, mc_program *program, uint32_t *word, uint32_t value);

/* Copies one word from the device, and waits. */
uint32_t read_word(mc_queue *on, const uint32_t *word);

#endif
