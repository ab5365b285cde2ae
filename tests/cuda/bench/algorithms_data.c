/* Inputs are made, and outputs hashed, on the device: they are too large to carry for every row. */
#include <stdlib.h>

#include "algorithms.h"

#define SOURCE(...) "#include <mc/kernel.h>\n" #__VA_ARGS__

/* clang-format off */
static const char source[] = SOURCE(
    enum { UNIFORM, SORTED, LOW_ENTROPY, SMALL_RANGE, SKEWED, RUNS }; /* as `distribution` */

    MC_FUNCTION uint64_t scramble(uint64_t bits)
    {
        bits = (bits + 1) * 0x9e3779b97f4a7c15ul;
        bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ul;
        bits = (bits ^ bits >> 27) * 0x94d049bb133111ebul;
        return bits ^ bits >> 31;
    }

    MC_FUNCTION uint64_t key_at(uint64_t i, int kind)
    {
        uint64_t key = scramble(i), other = scramble(key);
        if (kind == SORTED) return i * 16 + key % 16;
        if (kind == SMALL_RANGE) return key % 256;
        if (kind == SKEWED) return (uint32_t)key >> other % 32;
        if (kind == RUNS) return scramble(i / 16 * 2 + (i % 16 > scramble(i / 16) % 16));
        for (int more = 0; kind == LOW_ENTROPY && more < 4; more++, other = scramble(other))
            key &= other;
        return key;
    }

    MC_KERNEL void generate(MC_GLOBAL uint32_t *keys, uint32_t words, MC_GLOBAL uint32_t *values,
                            MC_GLOBAL uint8_t *flags, size_t n, int kind)
    {
        for (size_t i = mc_global_id(); i < n; i += mc_global_size()) {
            uint64_t key = key_at(i, kind);
            for (uint32_t word = 0; word < words; word++)
                keys[i * words + word] = (uint32_t)(key >> 32 * word);
            values[i] = (uint32_t)i;
            flags[i] = key & 1;
        }
    }

    MC_KERNEL void hash(MC_GLOBAL const uint64_t *words, size_t n, MC_GLOBAL uint64_t *sum)
    {
        uint64_t own = 0;
        for (size_t i = mc_global_id(); i < n; i += mc_global_size())
            own += scramble(words[i] ^ scramble(i));
        mc_atomic_add_u64(sum, own);
    }
);
/* clang-format on */

enum { GROUP = 256 };

static mc_kernel *generate, *hash;
static uint64_t *sums;

static size_t groups_for(size_t n)
{
    return n / (GROUP * 256) + 1;
}

static void *allocate(mc_queue *queue, size_t size)
{
    void *block;
    BENCH_OK(mc_alloc(queue, size, &block));
    return block;
}

static void *upload(mc_queue *queue, const void *from, size_t size)
{
    void *block = allocate(queue, size);
    BENCH_OK(mc_copy(queue, block, from, size));
    return block;
}

void problem_open(problem *work, mc_queue *queue, size_t capacity)
{
    static mc_program *program;
    BENCH_OK(mc_program_build(bench_device(), source, NULL, &program));
    BENCH_OK(mc_program_kernel(program, "generate", &generate));
    BENCH_OK(mc_program_kernel(program, "hash", &hash));
    sums = allocate(queue, 2 * sizeof *sums);
    *work = (problem){.keys = allocate(queue, capacity * 8),
                      .out = allocate(queue, capacity * 8),
                      .values = allocate(queue, capacity * 4),
                      .out_values = allocate(queue, capacity * 8),
                      .flags = allocate(queue, capacity),
                      .results = allocate(queue, BINS * sizeof *work->results)};
    for (uint32_t i = 0; i <= BINS; i++)
        work->host_edges[i] = i * i * 65535;
    work->edges = upload(queue, work->host_edges, sizeof work->host_edges);
}

/* The uneven ones are tiny, but for the hundredth, which has half of all items. */
static uint64_t segment_length(segmentation kind, size_t segment, size_t n, uint64_t *seed)
{
    if (kind == EVEN_SEGMENTS) return 500 + bench_random(seed) % 1000;
    if (kind == UNEVEN_SEGMENTS && segment == 100) return n / 2;
    return bench_random(seed) % 12;
}

static void cut_segments(problem *work, mc_queue *queue, segmentation kind)
{
    uint64_t seed = 1, *offsets = bench_array(work->n + 1, sizeof *offsets);
    mc_batched_copy *copies = bench_array(work->n, sizeof *copies);
    size_t count = 0;
    for (uint64_t start = 0; start < work->n; start = offsets[++count]) {
        BENCH_CHECK(count < work->n);
        uint64_t end = start + segment_length(kind, count, work->n, &seed);
        offsets[count + 1] = end < work->n ? end : work->n;
        copies[count] =
            (mc_batched_copy){(uint32_t *)work->out + start, (uint32_t *)work->keys + start,
                              (offsets[count + 1] - start) * 4};
    }
    BENCH_OK(mc_free(queue, work->offsets));
    BENCH_OK(mc_free(queue, work->copies));
    work->segments = count;
    work->offsets = upload(queue, offsets, (count + 1) * sizeof *offsets);
    work->copies = upload(queue, copies, count * sizeof *copies);
    free(copies);
    free(offsets);
}

void problem_pose(problem *work, mc_queue *queue, distribution keys, segmentation segments)
{
    BENCH_OK(MC_LAUNCH(queue, generate, groups_for(work->n), GROUP, work->keys,
                       key_bytes(work->kind) / 4, work->values, work->flags, work->n, (int)keys));
    if (segments != NO_SEGMENTS) cut_segments(work, queue, segments);
}

static void clear(mc_queue *queue, void *block, size_t words)
{
    const uint64_t zero = 0;
    BENCH_OK(mc_fill(queue, block, &zero, sizeof zero, words * sizeof zero));
}

void problem_clear_outputs(const problem *work, mc_queue *queue)
{
    clear(queue, work->out, work->n);
    clear(queue, work->out_values, work->n);
    clear(queue, work->results, BINS);
}

fingerprint problem_fingerprint(const problem *work, mc_queue *queue)
{
    fingerprint print;
    clear(queue, sums, 2);
    BENCH_OK(MC_LAUNCH(queue, hash, groups_for(work->n), GROUP, work->out, work->n, sums));
    BENCH_OK(
        MC_LAUNCH(queue, hash, groups_for(work->n), GROUP, work->out_values, work->n, sums + 1));
    BENCH_OK(mc_copy(queue, print.hashes, sums, sizeof print.hashes));
    BENCH_OK(mc_copy(queue, print.results, work->results, sizeof print.results));
    BENCH_OK(mc_queue_wait(queue));
    return print;
}
