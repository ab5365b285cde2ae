/* Particles drift through a grid of cells, in linked frames that nearly fill a heap. */
#include <ctype.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "census.h"

enum { EXIT_USAGE = 2, FRAMES_PER_CELL = 8 };

extern const char kernel_source[]; /* the text of kernels.h */

static const char usage[] =
    "Usage: particles [OPTION]...\n"
    "Moves particles between cells, in linked frames that kernels allocate and free.\n"
    "Fails if a malloc does, or if a particle is lost.\n"
    "\n"
    "  --steps COUNT   how many steps to run (default: 1000)\n"
    "  --heap MIB      the heap's size, which also sets the grid's (default: 32)\n"
    "  --fill PERCENT  how much of the heap the frames take (default: 90)\n"
    "  --help          show this text\n"
    "\n"
    "MC_ADAPTERS chooses the device. Under mpirun, each rank takes a strip of the grid.\n";

typedef struct {
    uint32_t steps, heap_mib, fill;
} options;

/* Of all ranks together, between steps. */
typedef struct {
    uint64_t fewest, most;
} frame_counts;

static uint32_t parse_number(const char *option, uint32_t least, uint32_t most)
{
    char *end;
    unsigned long long number = strtoull(optarg, &end, 10);
    if (!isdigit((unsigned char)*optarg) || *end || number < least || number > most)
        errx(EXIT_USAGE, "%s takes a number from %u to %u, not '%s'", option, least, most, optarg);
    return (uint32_t)number;
}

static options parse_options(int argc, char **argv)
{
    static const struct option known[] = {{"steps", required_argument, NULL, 's'},
                                          {"heap", required_argument, NULL, 'H'},
                                          {"fill", required_argument, NULL, 'f'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    options chosen = {.steps = 1000, .heap_mib = 32, .fill = 90};
    for (int option; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        switch (option) {
        case 's':
            chosen.steps = parse_number("--steps", 1, UINT32_MAX);
            break;
        case 'H':
            chosen.heap_mib = parse_number("--heap", 1, 1 << 20);
            break;
        case 'f':
            chosen.fill = parse_number("--fill", 20, 100);
            break;
        case 'h':
            exit(fputs(usage, stdout) < 0);
        default:
            errx(EXIT_USAGE, "--help lists the options");
        }
    }
    if (optind < argc) errx(EXIT_USAGE, "'%s' is no option; --help lists them", argv[optind]);
    return chosen;
}

/* Each cell's first frame is half empty on average, so the count of frames wanders, by about
 * 0.3 * side. Five times that on top keeps it above the fill that was asked for. */
static void plan_grid(simulation *s, uint64_t heap_size, uint32_t fill)
{
    uint64_t frames = heap_size * fill / 100 / sizeof(frame), side = 2;
    while ((side + 2) * (side + 2) * FRAMES_PER_CELL <= frames)
        side += 2;
    frames += side * 3 / 2;
    s->mean = (uint32_t)(frames * FRAME_SLOTS / (side * side) - FRAME_SLOTS / 2);

    uint64_t pairs = side / 2;
    if (s->job.count > pairs)
        errx(EXIT_USAGE, "this grid has work for %" PRIu64 " ranks; raise --heap", pairs);
    uint64_t first = pairs * s->job.own / s->job.count * 2 * side;
    uint64_t end = pairs * (s->job.own + 1) / s->job.count * 2 * side;
    s->part = (strip){(uint32_t)side, (uint32_t)first, (uint32_t)(end - first)};
}

/* Particles crowd into a narrow strip until it has nearly 1.6 times its share, so each gets 2. */
static size_t share_of(uint64_t heap_size, strip part)
{
    uint64_t share = heap_size / part.side * (part.cells / part.side) * 2;
    return share < heap_size ? share : heap_size;
}

static simulation start(mc_device *device, ranks job, const options *chosen)
{
    simulation s = {.job = job};
    uint64_t heap_size = (uint64_t)chosen->heap_mib << 20;
    plan_grid(&s, heap_size, chosen->fill);
    mc_heap_options heap_options = {.size = share_of(heap_size, s.part),
                                    .on_exhaustion = MC_HEAP_FAIL_WAIT};
    CHECK(mc_heap_create_with(device, &heap_options, &s.heap));
    CHECK(mc_queue_create(device, &s.queue));
    CHECK(mc_program_build(device, kernel_source, NULL, &s.program));
    CHECK(mc_device_get(device, MC_DEVICE_WARP_SIZE, &s.group_size));

    size_t size = ((size_t)s.part.cells + s.part.side) * sizeof(cell);
    CHECK(mc_alloc(s.queue, size, (void **)&s.cells));
    CHECK(mc_fill(s.queue, s.cells, "", 1, size));
    FOR_EACH(&s, "populate", s.part.cells, s.heap, STRIP(&s), s.mean);
    return s;
}

/* The sum over all ranks, each of which calls it. */
static uint64_t heap_figure(const simulation *s, mc_heap_key key)
{
    uint64_t own, sum = 0, *all = host_memory(s->job.count * sizeof own);
    CHECK(mc_heap_get(s->heap, key, &own));
    ranks_gather(&own, all, sizeof own);
    for (uint32_t rank = 0; rank < s->job.count; rank++)
        sum += all[rank];
    free(all);
    return sum;
}

static void advance(const simulation *s, uint32_t tick, frame_counts *seen)
{
    FOR_EACH(s, "collide", s->part.cells, s->heap, s->cells, s->part.first, s->part.cells, tick);
    FOR_EACH(s, "push", s->part.cells, STRIP(s), tick);
    for (uint32_t turn = 0; turn < 4; turn++) {
        FOR_EACH(s, "hand_over", s->part.cells / 4, s->heap, STRIP(s), turn);
        if (s->job.count > 1 && turn >= 2) migrate(s); /* the turns of the strip's last row */
    }
    if (mc_queue_wait(s->queue) != MC_OK) errx(1, "step %u: %s", tick + 1, mc_last_error());

    uint64_t frames = heap_figure(s, MC_HEAP_LIVE_BLOCKS); /* no list outlives its kernel */
    if (frames < seen->fewest) seen->fewest = frames;
    if (frames > seen->most) seen->most = frames;
}

static void report(const simulation *s, const census *found, frame_counts seen, uint32_t heap_mib)
{
    uint64_t failed = heap_figure(s, MC_HEAP_FAILED_MALLOCS);
    if (s->job.own) return;
    double percent = 100.0 * sizeof(frame) / ((double)heap_mib * (1 << 20));
    printf("cells: %u x %u, each holding from %u to %u particles\n", s->part.side, s->part.side,
           found->fewest, found->most);
    printf("particles: %" PRIu64 "\n", found->particles);
    printf("cell crossings: %" PRIu64 "\n", found->crossings);
    printf("frames: %" PRIu64 " live, %" PRIu64 " allocated in all, of %zu bytes\n", found->frames,
           found->frames_made, sizeof(frame));
    printf("heap in frames: minimum %.1f%%, peak %.1f%%\n", (double)seen.fewest * percent,
           (double)seen.most * percent);
    printf("failed mallocs: %" PRIu64 "\n", failed);
    printf("checksums: ids %016" PRIx64 ", positions %016" PRIx64 "\n", found->id_checksum,
           found->state_checksum);
    if (fflush(stdout) != 0) err(1, "standard output");
}

static void verify(const simulation *s, const census *found)
{
    census expected = census_expected(s->part.side, s->mean);
    if (found->particles != expected.particles || found->id_checksum != expected.id_checksum)
        errx(1, "these are not the %" PRIu64 " particles of the start", expected.particles);
    if (found->misplaced) errx(1, "%" PRIu64 " particles are in the wrong cell", found->misplaced);
    if (heap_figure(s, MC_HEAP_LIVE_BLOCKS) != found->frames) errx(1, "a block has leaked");
    if (heap_figure(s, MC_HEAP_BAD_FREES)) errx(1, "a free was refused");
    CHECK(mc_heap_check(s->heap));
}

int main(int argc, char **argv)
{
    options chosen = parse_options(argc, argv);
    ranks job = ranks_start();
    mc_device *device;
    CHECK(mc_device_for_rank(MC_LOCAL_RANK, &device));
    if (!job.own) printf("device: %s (%s)\n", mc_device_name(device), mc_device_adapter(device));

    simulation s = start(device, job, &chosen);
    frame_counts seen = {.fewest = UINT64_MAX};
    for (uint32_t tick = 0; tick < chosen.steps; tick++)
        advance(&s, tick, &seen);
    census found = census_take(&s);
    report(&s, &found, seen, chosen.heap_mib);
    verify(&s, &found);

    CHECK(mc_free(s.queue, s.cells));
    CHECK(mc_program_destroy(s.program));
    CHECK(mc_heap_destroy(s.heap));
    CHECK(mc_queue_destroy(s.queue));
    ranks_finish();
    return 0;
}
