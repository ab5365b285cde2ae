/* Replays traces: memory and driver calls over three passes, then time, then under a limit. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pool_workloads.h"
#include "trace/trace.h"

#define MIB ((uint64_t)1 << 20)

enum { FOOTPRINT, THIRD_PASS_CALLS, TIME, LIMITED_CALLS, FIGURE_COUNT };

static const char *const titles[FIGURE_COUNT] = {
    "Traces: peak reserved over peak live bytes, in three passes",
    "Traces: driver calls in the third pass",
    "Traces: ns per call, in a third pass",
    "Traces: driver calls in three passes, under a limit of 1.05x peak live plus 32 MiB",
};

/* Each block has its own slot, and two steps. What the file leaves live is freed at the end. */
typedef struct {
    bench_step *steps;
    size_t block_count;
    uint64_t peak_live_bytes;
} trace_steps;

typedef struct {
    const bench_contender *contenders;
    trace_steps trace;
    void **slots;
    const char *label;
    double figures[FIGURE_COUNT][BENCH_MAX_COLUMNS];
} study;

static trace_steps steps_of(const trace *recorded)
{
    size_t count = recorded->block_count - recorded->failure_count;
    bench_step *steps = bench_array(2 * count, sizeof *steps), *next = steps;
    uint32_t *slots = bench_array(recorded->block_count, sizeof *slots), used = 0;
    for (uint32_t i = 0; i < recorded->event_count; i++) {
        uint32_t block = recorded->events[i].block;
        if (recorded->events[i].action == TRACE_FREE) *next++ = (bench_step){slots[block], 0};
        if (recorded->events[i].action != TRACE_ALLOCATE) continue;
        slots[block] = used++;
        *next++ = (bench_step){slots[block], recorded->blocks[block].size};
    }
    for (uint32_t i = 0; i < recorded->block_count; i++)
        if (trace_is_live(&recorded->blocks[i], recorded->event_count))
            *next++ = (bench_step){slots[i], 0};
    free(slots);
    return (trace_steps){steps, count, recorded->peak_live_bytes};
}

static trace_steps read_steps(const char *path)
{
    trace recorded;
    FILE *file = fopen(path, "re");
    if (!file) bench_fail("%s: %s", path, strerror(errno));
    if (!trace_read(&recorded, file, NULL)) bench_fail("%s: %s", path, recorded.error);
    fclose(file);
    for (uint32_t i = 0; i < recorded.note_count; i++)
        printf("%s: %s\n", path, recorded.notes[i]);
    if (!recorded.peak_live_bytes) bench_fail("%s: there are no blocks", path);
    if (recorded.block_count > BENCH_MAX_SLOTS || recorded.peak_live_bytes > BENCH_MAX_SIZE)
        bench_fail("%s: a benchmark takes 2^24 blocks and a peak below 1 TiB", path);
    trace_steps result = steps_of(&recorded);
    trace_release(&recorded);
    return result;
}

static double calls_since(uint64_t earlier, bench_usage now)
{
    return now.driver_calls == BENCH_UNKNOWN_CALLS ? NAN : (double)(now.driver_calls - earlier);
}

static void run_passes(const study *work, const bench_contender *contender, void *state, int count)
{
    for (int pass = 0; pass < count; pass++)
        if (!contender->replay(state, work->trace.steps, 2 * work->trace.block_count, work->slots))
            bench_fail("%s refused a request of %s. %s", contender->name, work->label,
                       mc_last_error());
}

/* Only one contender holds memory at a time, since a trace may need most of the device's. */
static double sample_third_pass(void *data, size_t index, size_t round)
{
    (void)round;
    study *work = data;
    const bench_contender *contender = &work->contenders[index];
    void *state = contender->open(contender);
    run_passes(work, contender, state, 2);
    uint64_t earlier_calls = contender->usage(state).driver_calls;
    double start = bench_seconds();
    run_passes(work, contender, state, 1);
    double seconds = bench_seconds() - start;
    bench_usage usage = contender->usage(state);
    contender->close(state);

    BENCH_CHECK(usage.peak_reserved_bytes >= work->trace.peak_live_bytes);
    work->figures[FOOTPRINT][index] =
        (double)usage.peak_reserved_bytes / (double)work->trace.peak_live_bytes;
    work->figures[THIRD_PASS_CALLS][index] = calls_since(earlier_calls, usage);
    return seconds * 1e9 / (double)(2 * work->trace.block_count);
}

/* A pool that cannot complete has missed a target, not failed the run. */
static double run_limited(const study *work, const bench_contender *contender)
{
    if (!contender->limit) return NAN;
    size_t block_count = work->trace.block_count;
    uint64_t limit = work->trace.peak_live_bytes + work->trace.peak_live_bytes / 20 + 32 * MIB;
    void *state = contender->open(contender);
    contender->limit(state, limit);
    bool completed = true;
    for (int pass = 0; pass < 3 && completed; pass++)
        completed = contender->replay(state, work->trace.steps, 2 * block_count, work->slots);
    printf("  %s %s under a limit of %" PRIu64 " bytes%s%s\n", contender->name,
           completed ? "completes" : "DOES NOT COMPLETE", limit, completed ? "" : ": ",
           completed ? "" : mc_last_error());
    bench_usage usage = contender->usage(state);
    BENCH_CHECK(usage.peak_reserved_bytes <= limit);
    for (size_t i = 0; i < block_count; i++)
        contender->replay(state, &(bench_step){i, 0}, 1, work->slots);
    contender->close(state);
    return completed ? calls_since(0, usage) : NAN;
}

static void conduct(study *work, const char *path, size_t count)
{
    work->trace = read_steps(path);
    work->slots = bench_array(work->trace.block_count, sizeof(void *));
    printf("%s: %zu blocks, peak live %" PRIu64 " bytes\n", work->label, work->trace.block_count,
           work->trace.peak_live_bytes);
    bench_compare(count, sample_third_pass, work, work->figures[TIME]);
    double excess = (work->figures[FOOTPRINT][0] - 1) * (double)work->trace.peak_live_bytes;
    printf("  %s reserves %.1f MiB more\n", work->contenders[0].name, excess / MIB);
    for (size_t i = 0; i < count; i++)
        work->figures[LIMITED_CALLS][i] = run_limited(work, &work->contenders[i]);
    free(work->slots);
    free(work->trace.steps);
}

void bench_trace_tables(const bench_contender *contenders, size_t count, char *const *paths,
                        size_t path_count)
{
    bench_contender pools[BENCH_MAX_COLUMNS];
    size_t pool_count = 0, done = 0;
    for (size_t i = 0; i < count; i++)
        if (contenders[i].usage) pools[pool_count++] = contenders[i];

    study *studies = bench_array(path_count, sizeof *studies);
    for (size_t i = 0; i < path_count; i++) {
        studies[done] = (study){.contenders = pools, .label = basename(paths[i])};
        if (bench_selected(studies[done].label)) conduct(&studies[done++], paths[i], pool_count);
    }
    for (size_t figure = 0; figure < FIGURE_COUNT; figure++) {
        const char *names[BENCH_MAX_COLUMNS];
        size_t columns = pool_count;
        while (figure == LIMITED_CALLS && columns > 1 && !pools[columns - 1].limit)
            columns--;
        bench_table table = bench_contender_table(titles[figure], pools, columns, names);
        for (size_t i = 0; i < done; i++)
            bench_table_row(&table, studies[i].label, studies[i].figures[figure]);
        if (figure == FOOTPRINT || figure == TIME) bench_table_end(&table);
    }
    free(studies);
}
