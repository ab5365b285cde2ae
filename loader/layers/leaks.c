#include "leaks.h"

#include <execinfo.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "blocks.h"
#include "frames.h"
#include "layers.h"

enum { DEEPEST_STACK = 32 };

/* One call stack, kept once however much it makes. */
typedef struct site {
    tree_node node; /* keyed by a 64-bit hash of the frames, which stands for them */
    const char *made_by;

    /* What is left at exit */
    const char *noun;
    size_t count, bytes;
    struct ranking {
        tree_node node;
        struct site *site;
    } ranking;

    int depth;
    void **frames;
} site;

static tree_node *sites;
static site without_memory = {.made_by = "a call whose stack there was no memory to keep"};

static tree_node *largest_first;
static size_t leaked_blocks, leaked_handles, leaked_bytes;

/* The first backtrace loads the unwinder, which is no work for an exit handler or a forked child.
 */
void leaks_start(void)
{
    void *frame;
    backtrace(&frame, 1);
}

static site *add_site(uintptr_t hash, const char *made_by, void **frames, int depth)
{
    size_t frame_bytes = (size_t)depth * sizeof *frames;
    site *added = malloc(sizeof *added + frame_bytes);
    if (!added) return &without_memory;
    *added = (site){.node.key = hash, .made_by = made_by, .depth = depth};
    added->frames = memcpy(added + 1, frames, frame_bytes);
    layers_lock();
    site *earlier = tree_find(sites, hash);
    if (!earlier) tree_add(&sites, &added->node);
    layers_unlock();
    if (!earlier) return added;
    free(added);
    return earlier;
}

origin origin_here(const char *made_by)
{
    if (!(layers_on & LAYER_LEAKS)) return (origin){0};
    void *frames[DEEPEST_STACK];
    int depth = backtrace(frames, DEEPEST_STACK);
    uintptr_t hash = (uintptr_t)made_by;
    for (int i = 0; i < depth; i++)
        hash = scramble(hash) + (uintptr_t)frames[i];
    layers_lock();
    site *known = tree_find(sites, hash);
    layers_unlock();
    return (origin){known ? known : add_site(hash, made_by, frames, depth), layers_generation};
}

static bool count(origin made, const char *noun, size_t bytes)
{
    if (!made.site || made.generation != layers_generation) return false;
    made.site->noun = noun;
    made.site->count++;
    made.site->bytes += bytes;
    leaked_bytes += bytes;
    return true;
}

static void count_block(void *record)
{
    const block *left = record;
    leaked_blocks += count(left->origin, "block", left->size);
}

static void count_handle(void *record)
{
    const handle_record *left = record;
    const block *memory = left->kind == HEAP ? block_around(HEAP_BLOCK, left->memory) : NULL;
    leaked_handles += count(left->origin, handle_noun(left->kind), memory ? memory->size : 0);
}

static void rank(void *record)
{
    site *each = record;
    each->ranking = (struct ranking){.node.key = ~each->bytes, .site = each};
    if (each->count) tree_add(&largest_first, &each->ranking.node);
}

void leaks_count(void)
{
    blocks_walk(count_block);
    handles_walk(count_handle);
    tree_walk(sites, rank);
    rank(&without_memory);
}

static const char *plural(size_t number)
{
    return number == 1 ? "" : "s";
}

static void print_site(void *record)
{
    const site *each = ((const struct ranking *)record)->site;
    fputs("mc-runtime: leak: ", stderr);
    if (each->bytes) fprintf(stderr, "%zu byte%s in ", each->bytes, plural(each->bytes));
    fprintf(stderr, "%zu %s%s from %s\n", each->count, each->noun, plural(each->count),
            each->made_by);
    frames_print(each->frames, each->depth);
}

void leaks_print(void)
{
    if (!largest_first) return;
    tree_walk(largest_first, print_site);
    fprintf(stderr, "mc-runtime: process %d leaked %zu byte%s: %zu block%s and %zu handle%s\n",
            (int)getpid(), leaked_bytes, plural(leaked_bytes), leaked_blocks, plural(leaked_blocks),
            leaked_handles, plural(leaked_handles));
}
