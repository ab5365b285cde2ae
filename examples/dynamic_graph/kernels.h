/* The kernels, built at run time for whichever device is chosen. No work-item ever waits for
 * another group. Where a kernel walks a vertex's neighbours a whole group shares the walk, so that
 * a hub does not hold up a GPU. The host stops after any kernel in which a malloc failed. */
#include "layout.h"

#define EMPTY 0xFFFFFFFFu

/* A GPU hides a cache miss behind other items. A CPU runs them in turn, so each fetches ahead. */
#if (defined(__x86_64__) || defined(__aarch64__)) && !defined(__CUDACC__)
#define PREFETCH(address) __builtin_prefetch((const void *)(size_t)(address))
#else
#define PREFETCH(address) ((void)(address))
#endif
#define AHEAD 16

MC_FUNCTION uint32_t first_slot(neighbour_set set, uint32_t key)
{
    uint32_t hash = key * 0x9E3779B1u;
    hash = (hash ^ (hash >> 15)) * 0x85EBCA6Bu;
    return (uint32_t)(((uint64_t)hash * set.capacity) >> 32);
}

MC_FUNCTION uint32_t next_slot(neighbour_set set, uint32_t slot)
{
    return slot + 1 == set.capacity ? 0 : slot + 1;
}

/* False for a key that is there already. Sets are at most two thirds full, so probes end. */
MC_FUNCTION bool insert(neighbour_set set, uint32_t key)
{
    for (uint32_t slot = first_slot(set, key);; slot = next_slot(set, slot)) {
        uint32_t found = mc_atomic_cas(&set.slots[slot], EMPTY, key);
        if (found == EMPTY || found == key) return found == EMPTY;
    }
}

MC_FUNCTION bool contains(neighbour_set set, uint32_t key)
{
    for (uint32_t slot = first_slot(set, key);; slot = next_slot(set, slot))
        if (set.slots[slot] == EMPTY || set.slots[slot] == key) return set.slots[slot] == key;
}

/* Adding a batch takes the next four kernels. Edge i joins ends[2 * i] and ends[2 * i + 1]. */

/* One item per end. Exactly one of them takes a vertex past its set's limit, and reports it. */
MC_KERNEL void count_ends(MC_GLOBAL vertex *vertices, MC_GLOBAL const uint32_t *ends,
                          uint32_t end_count, MC_GLOBAL growth *growths,
                          MC_GLOBAL uint32_t *growth_count)
{
    size_t i = mc_global_id();
    if (i >= end_count || ends[i] == ends[i ^ 1]) return;
    MC_GLOBAL vertex *v = &vertices[ends[i]];
    if (i + AHEAD < end_count) PREFETCH(&vertices[ends[i + AHEAD]]);
    if (mc_atomic_add(&v->degree, 1) == v->neighbours.capacity / 3 * 2)
        growths[mc_atomic_add(growth_count, 1)].vertex = ends[i];
}

/* One item per growing vertex. The new set is a third full, so its degree can double. */
MC_KERNEL void allocate_sets(mc_heap_ref heap, MC_GLOBAL vertex *vertices, uint32_t growth_count,
                             MC_GLOBAL growth *growths)
{
    size_t i = mc_global_id();
    if (i >= growth_count) return;
    MC_GLOBAL vertex *v = &vertices[growths[i].vertex];
    growths[i].old = v->neighbours;
    v->neighbours.capacity = 3 * v->degree;
    v->neighbours.slots =
        (MC_GLOBAL uint32_t *)mc_heap_malloc(heap, v->neighbours.capacity * sizeof(uint32_t));
}

/* One group per growing vertex. */
MC_KERNEL void move_sets(mc_heap_ref heap, MC_GLOBAL const vertex *vertices,
                         MC_GLOBAL const growth *growths)
{
    neighbour_set from = growths[mc_group_id()].old;
    neighbour_set to = vertices[growths[mc_group_id()].vertex].neighbours;
    for (uint32_t slot = mc_local_id(); slot < to.capacity; slot += mc_group_size())
        to.slots[slot] = EMPTY;
    mc_barrier();
    for (uint32_t slot = mc_local_id(); slot < from.capacity; slot += mc_group_size())
        if (from.slots[slot] != EMPTY) insert(to, from.slots[slot]);
    mc_barrier();
    if (mc_local_id() == 0) mc_heap_free(heap, from.slots);
}

/* One item per end. A duplicate takes its count back. */
MC_KERNEL void insert_ends(MC_GLOBAL vertex *vertices, MC_GLOBAL const uint32_t *ends,
                           uint32_t end_count)
{
    size_t i = mc_global_id();
    if (i >= end_count || ends[i] == ends[i ^ 1]) return;
    MC_GLOBAL vertex *v = &vertices[ends[i]];
    if (i + 2 * AHEAD < end_count) {
        neighbour_set later = vertices[ends[i + AHEAD]].neighbours;
        PREFETCH(&later.slots[first_slot(later, ends[(i + AHEAD) ^ 1])]);
        PREFETCH(&vertices[ends[i + 2 * AHEAD]]);
    }
    if (!insert(v->neighbours, ends[i ^ 1])) mc_atomic_sub(&v->degree, 1);
}

/* Counting takes the next three. Vertices are ranked by degree, and each triangle is found once,
 * from its lowest corner. No vertex has more than sqrt(2 * edges) neighbours of higher rank, so
 * hubs cost nothing extra. */

MC_FUNCTION uint64_t rank_of(MC_GLOBAL const vertex *vertices, uint32_t v)
{
    return (uint64_t)vertices[v].degree << 32 | v;
}

/* One item per vertex. */
MC_KERNEL void allocate_lists(mc_heap_ref heap, MC_GLOBAL vertex *vertices, uint32_t vertex_count,
                              uint32_t longest_list)
{
    size_t u = mc_global_id();
    if (u >= vertex_count || vertices[u].degree == 0) return;
    uint32_t length = vertices[u].degree < longest_list ? vertices[u].degree : longest_list;
    vertices[u].higher = (MC_GLOBAL uint32_t *)mc_heap_malloc(heap, length * sizeof(uint32_t));
}

/* One group per vertex. */
MC_KERNEL void fill_lists(MC_GLOBAL vertex *vertices)
{
    uint32_t u = (uint32_t)mc_group_id();
    neighbour_set set = vertices[u].neighbours;
    for (uint32_t slot = mc_local_id(); slot < set.capacity; slot += mc_group_size())
        PREFETCH(&vertices[set.slots[slot] == EMPTY ? u : set.slots[slot]]);
    for (uint32_t slot = mc_local_id(); slot < set.capacity; slot += mc_group_size()) {
        uint32_t v = set.slots[slot];
        if (v != EMPTY && rank_of(vertices, v) > rank_of(vertices, u))
            vertices[u].higher[mc_atomic_add(&vertices[u].higher_count, 1)] = v;
    }
}

#define MARK_COUNT 8192

/* Each group takes its share of the vertices u, and each item its share of the edges u-v. The
 * neighbours of u first leave marks in a small table. These rule out most third corners without a
 * probe, and a stale or shared mark costs only the probe. */
MC_KERNEL void count_triangles(MC_GLOBAL const vertex *vertices, uint32_t vertex_count,
                               MC_GLOBAL graph_counts *counts)
{
    MC_LOCAL_STORAGE uint8_t marks[MARK_COUNT];
    for (uint32_t i = mc_local_id(); i < MARK_COUNT; i += mc_group_size())
        marks[i] = 0;

    uint64_t edges = 0, triangles = 0;
    uint8_t mark = 0;
    for (size_t u = mc_group_id(); u < vertex_count; u += mc_group_count()) {
        vertex low = vertices[u];
        mark++;
        mc_barrier();
        for (uint32_t i = mc_local_id(); i < low.higher_count; i += mc_group_size()) {
            marks[low.higher[i] % MARK_COUNT] = mark;
            PREFETCH(vertices[low.higher[i]].higher);
        }
        mc_barrier();
        for (uint32_t i = mc_local_id(); i < low.higher_count; i += mc_group_size()) {
            vertex middle = vertices[low.higher[i]];
            for (uint32_t j = 0; j < middle.higher_count; j++)
                if (marks[middle.higher[j] % MARK_COUNT] == mark)
                    triangles += contains(low.neighbours, middle.higher[j]);
            edges++;
        }
    }
    mc_barrier(); /* without it, PoCL 7.1 runs the next lines twice in a group of one */
    if (edges) mc_atomic_add_u64(&counts->edges, edges);
    if (triangles) mc_atomic_add_u64(&counts->triangles, triangles);
}

/* One item per vertex. */
MC_KERNEL void free_vertices(mc_heap_ref heap, MC_GLOBAL const vertex *vertices,
                             uint32_t vertex_count)
{
    size_t u = mc_global_id();
    if (u >= vertex_count) return;
    mc_heap_free(heap, vertices[u].neighbours.slots);
    mc_heap_free(heap, vertices[u].higher);
}
