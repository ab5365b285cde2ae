/* One program that makes any heap call for the host, shared by the heap's tests. */
#ifndef CONFORMANCE_HEAP_FIXTURE_H
#define CONFORMANCE_HEAP_FIXTURE_H

#include "fixture.h"

#define HEAP_SUITE(name) TestSuite(name, .init = open_device, .fini = close_heaps)

/* Declared once for the host and for the kernels. A work-item carries out one step. Blocks that it
 * gets are stamped from `stamp` on; blocks that it is given are checked against `stamp` first. */
#define HEAP_STEP_TYPES \
    enum { SKIP, MALLOC, CALLOC, ALIGNED, REALLOC, FREE, FREE_ANY, MEASURE, ESTIMATE }; \
    typedef struct { \
        uint32_t call; \
        uint32_t stamp; \
        uint64_t size; \
        uint64_t other; /* the alignment, or calloc's count */ \
        uint64_t block; \
        uint64_t usable; /* of `block` after the call, or the estimate */ \
        uint64_t wrong;  /* words that did not hold what they should */ \
    } heap_step;
HEAP_STEP_TYPES

/* Checks every heap that the test made, destroys it, and closes the device. */
void close_heaps(void);

mc_heap *heap_with(mc_heap_options options);
mc_heap *heap_of(size_t size);
uint64_t heap_figure(mc_heap *heap, mc_heap_key key);
uint64_t available(mc_heap *heap, size_t size);
mc_kernel *heap_kernel(const char *name);

/* Queues one work-item for each of `count`, in groups of 64. */
#define LAUNCH(name, count, ...) \
    OK(MC_LAUNCH(queue, heap_kernel(name), ((count) + 63) / 64, 64, __VA_ARGS__))

/* Runs the steps side by side, or one after another, and fails the test on a wrong word. */
void run_steps(mc_heap *heap, heap_step *steps, size_t count);
void run_steps_in_order(mc_heap *heap, heap_step *steps, size_t count);
heap_step run_step(mc_heap *heap, heap_step one);

/* `count` steps that allocate `size` bytes each, for free(). */
heap_step *malloc_steps(size_t count, size_t size);

/* Frees the steps' blocks side by side. */
void free_blocks(mc_heap *heap, heap_step *steps, size_t count);

/* Fails the test if two blocks overlap, or one lies outside the heap or is misaligned. Gives the
 * number of blocks. */
size_t expect_apart(mc_heap *heap, const heap_step *steps, size_t count);

/* One work-item allocates until the first failure, with sizes drawn from `least` to `most`. */
typedef struct {
    uint64_t blocks, bytes;
} haul;
haul exhaust(mc_heap *heap, size_t least, size_t most);

uint64_t next_random(uint64_t *state);

#endif
