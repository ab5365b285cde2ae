#include "graph.h"

#include <inttypes.h>
#include <math.h>

#include "check.h"
#include "layout.h"

enum { GROUP_SIZE = 64, GROUPS_PER_COMPUTE_UNIT = 256 };

#ifdef AHEAD_OF_TIME
#include "graph_kernels.image.h"
#else
extern const char kernel_source[]; /* the text of kernels.h */
#endif

struct graph {
    mc_queue *queue;
    mc_heap *heap;
    mc_program *program;
    mc_event *mallocs_begin, *mallocs_end;
    size_t team_size;  /* the size of a group that shares one vertex */
    size_t team_count; /* how many of those keep the device busy */

    vertex *vertices; /* in pool memory */
    uint32_t vertex_count, vertex_capacity;
    uint64_t end_count; /* of all batches, with duplicates and loops */
    uint64_t mallocs;
    double malloc_seconds;
};

static mc_kernel *kernel(const graph *g, const char *name)
{
    mc_kernel *found;
    check(mc_program_kernel(g->program, name, &found));
    return found;
}

static size_t groups_for(size_t items)
{
    return (items + GROUP_SIZE - 1) / GROUP_SIZE;
}

#define FOR_EACH_ITEM(g, name, count, ...) \
    check(MC_LAUNCH((g)->queue, kernel(g, name), groups_for(count), GROUP_SIZE, __VA_ARGS__))

#define FOR_EACH_TEAM(g, name, count, ...) \
    check(MC_LAUNCH((g)->queue, kernel(g, name), count, (g)->team_size, __VA_ARGS__))

static void *pool_block(const graph *g, size_t size)
{
    void *block;
    check(mc_alloc(g->queue, size, &block));
    return block;
}

static void *zeroed_pool_block(const graph *g, size_t size)
{
    void *block = pool_block(g, size);
    check(mc_fill(g->queue, block, "", 1, size));
    return block;
}

static uint64_t heap_figure(const graph *g, mc_heap_key key)
{
    uint64_t value;
    check(mc_heap_get(g->heap, key, &value));
    return value;
}

graph *graph_create(mc_device *device, size_t heap_size)
{
    graph *g = allocate_zeroed(1, sizeof *g);
    check(mc_queue_create(device, &g->queue));
    check(mc_heap_create(device, heap_size, &g->heap));
#ifdef AHEAD_OF_TIME
    check(mc_program_load(device, graph_kernels, graph_kernels_size, &g->program));
#else
    check(mc_program_build(device, kernel_source, NULL, &g->program));
#endif
    check(mc_event_create(device, &g->mallocs_begin));
    check(mc_event_create(device, &g->mallocs_end));

    /* A CPU runs a group's items in turn, so sharing a vertex gains it nothing.
     */
    uint64_t type, compute_units;
    check(mc_device_get(device, MC_DEVICE_TYPE, &type));
    check(mc_device_get(device, MC_DEVICE_COMPUTE_UNITS, &compute_units));
    g->team_size = type == MC_DEVICE_CPU ? 1 : GROUP_SIZE;
    g->team_count = compute_units * GROUPS_PER_COMPUTE_UNIT;
    return g;
}

static void add_vertices(graph *g, uint32_t vertex_count)
{
    if (vertex_count > g->vertex_capacity) {
        g->vertex_capacity = vertex_count + vertex_count / 2;
        vertex *larger = zeroed_pool_block(g, g->vertex_capacity * sizeof(vertex));
        check(mc_copy(g->queue, larger, g->vertices, g->vertex_count * sizeof(vertex)));
        check(mc_free(g->queue, g->vertices)); /* in queue order, so after the copy */
        g->vertices = larger;
    }
    g->vertex_count = vertex_count;
}

/* Runs and times one of the two kernels that call mc_heap_malloc. Some drivers
 * compile a kernel during its first launch of a size, so a launch with nothing
 * to do goes before the clock starts. */
static void allocate(graph *g, const char *name, uint32_t count, mc_arg detail)
{
    size_t groups = groups_for(count);
    mc_arg args[] = {mc_arg_heap(g->heap), mc_arg_pointer(g->vertices), mc_arg_unsigned(0), detail};
    check(mc_launch(g->queue, kernel(g, name), groups, GROUP_SIZE, args, 4));

    double seconds;
    args[2] = mc_arg_unsigned(count);
    check(mc_event_record(g->mallocs_begin, g->queue));
    check(mc_launch(g->queue, kernel(g, name), groups, GROUP_SIZE, args, 4));
    check(mc_event_record(g->mallocs_end, g->queue));
    check(mc_event_elapsed(g->mallocs_begin, g->mallocs_end, &seconds));
    g->malloc_seconds += seconds;
    if (heap_figure(g, MC_HEAP_FAILED_MALLOCS) > 0)
        errx(EXIT_FAILURE,
             "the graph does not fit: the heap of %" PRIu64 " bytes is out of memory within the "
             "first %" PRIu64 " edges; ask for a larger one with --heap",
             heap_figure(g, MC_HEAP_SIZE), g->end_count / 2);
}

/* Gives every vertex room for its edges in the batch. */
static void grow_sets(graph *g, const uint32_t *ends, uint32_t end_count)
{
    uint32_t growth_count;
    growth *growths = pool_block(g, end_count * sizeof(growth));
    uint32_t *counter = zeroed_pool_block(g, sizeof *counter);
    FOR_EACH_ITEM(g, "count_ends", end_count, g->vertices, ends, end_count, growths, counter);
    check(mc_copy(g->queue, &growth_count, counter, sizeof growth_count));

    allocate(g, "allocate_sets", growth_count, mc_arg_pointer(growths));
    g->mallocs += growth_count;

    FOR_EACH_TEAM(g, "move_sets", growth_count, g->heap, g->vertices, growths);
    check(mc_free(g->queue, counter));
    check(mc_free(g->queue, growths));
}

void graph_add_edges(graph *g, const uint32_t *ends, uint32_t edge_count, uint32_t vertex_count)
{
    uint32_t end_count = 2 * edge_count;
    g->end_count += end_count;
    add_vertices(g, vertex_count);

    uint32_t *batch = pool_block(g, end_count * sizeof *ends);
    check(mc_copy(g->queue, batch, ends, end_count * sizeof *ends));
    grow_sets(g, batch, end_count);
    FOR_EACH_ITEM(g, "insert_ends", end_count, g->vertices, batch, end_count);
    check(mc_free(g->queue, batch));
}

graph_report graph_count(graph *g)
{
    uint32_t longest_list = (uint32_t)sqrt((double)g->end_count) + 1;
    uint64_t sets = heap_figure(g, MC_HEAP_LIVE_BLOCKS);
    allocate(g, "allocate_lists", g->vertex_count, mc_arg_unsigned(longest_list));
    FOR_EACH_TEAM(g, "fill_lists", g->vertex_count, g->vertices);

    graph_counts counts;
    graph_counts *sums = zeroed_pool_block(g, sizeof *sums);
    FOR_EACH_TEAM(g, "count_triangles", g->team_count, g->vertices, g->vertex_count, sums);
    check(mc_copy(g->queue, &counts, sums, sizeof counts));
    check(mc_free(g->queue, sums));

    return (graph_report){.vertices = g->vertex_count,
                          .edges = counts.edges,
                          .triangles = counts.triangles,
                          .mallocs = g->mallocs + sets, /* each set got a list */
                          .malloc_seconds = g->malloc_seconds,
                          .heap_blocks = heap_figure(g, MC_HEAP_LIVE_BLOCKS),
                          .heap_bytes = heap_figure(g, MC_HEAP_LIVE_BYTES)};
}

void graph_destroy(graph *g)
{
    FOR_EACH_ITEM(g, "free_vertices", g->vertex_count, g->heap, g->vertices, g->vertex_count);
    uint64_t live = heap_figure(g, MC_HEAP_LIVE_BLOCKS), bad = heap_figure(g, MC_HEAP_BAD_FREES);
    if (live || bad)
        errx(EXIT_FAILURE, "the heap ends with %" PRIu64 " live blocks and %" PRIu64 " bad frees",
             live, bad);

    check(mc_free(g->queue, g->vertices));
    check(mc_event_destroy(g->mallocs_begin));
    check(mc_event_destroy(g->mallocs_end));
    check(mc_program_destroy(g->program));
    check(mc_heap_destroy(g->heap));
    check(mc_queue_destroy(g->queue));
    free(g);
}
