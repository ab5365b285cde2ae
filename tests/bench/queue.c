/* What a queue's work costs: launches, copies and fills, beside the host's plain way to do it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

#define GROUP_SIZE 256
#define MAX_BYTES ((size_t)(bench_quick ? 2 : 256) << 20)

static const char source[] =
    "#include <mc/kernel.h>\n"
    "MC_KERNEL void add(MC_GLOBAL uint32_t *to, MC_GLOBAL const uint32_t *from, uint32_t n)\n"
    "{\n"
    "    size_t i = mc_global_id();\n"
    "    if (i < n) to[i] = 3 * from[i] + 1;\n"
    "}\n"
    "MC_KERNEL void swap(MC_GLOBAL uint32_t *to, MC_GLOBAL const uint32_t *from, uint32_t n)\n"
    "{\n"
    "    MC_LOCAL_STORAGE uint32_t tile[256];\n"
    "    tile[mc_local_id()] = 3 * from[mc_global_id()] + 1;\n"
    "    mc_barrier();\n"
    "    if (mc_global_id() < n) to[mc_global_id()] = tile[mc_local_id() ^ 1];\n"
    "}\n";

typedef enum { LAUNCH, BARRIER, COPY, FILL } operation;

typedef struct {
    mc_queue *queue;
    mc_kernel *kernels[2];
    void *to, *from;
    uint32_t *host_to, *host_from;
    operation what;
    size_t bytes;
} setup;

static void on_device(const setup *work)
{
    size_t n = work->bytes / sizeof(uint32_t);
    if (work->what == COPY)
        BENCH_OK(mc_copy(work->queue, work->to, work->from, work->bytes));
    else if (work->what == FILL)
        BENCH_OK(mc_fill(work->queue, work->to, "\x5a", 1, work->bytes));
    else
        BENCH_OK(MC_LAUNCH(work->queue, work->kernels[work->what], n / GROUP_SIZE, GROUP_SIZE,
                           work->to, work->from, n));
}

static void add_on_host(uint32_t *to, const uint32_t *from, size_t n)
{
    for (size_t i = 0; i < n; i++)
        to[i] = 3 * from[i] + 1;
}

static void swap_on_host(uint32_t *to, const uint32_t *from, size_t n)
{
    for (size_t i = 0; i < n; i += 2) {
        uint32_t even = from[i], odd = from[i + 1];
        to[i] = 3 * odd + 1;
        to[i + 1] = 3 * even + 1;
    }
}

static void on_host(const setup *work)
{
    uint32_t *to = work->host_to, *from = work->host_from;
    size_t n = work->bytes / sizeof(uint32_t);
    if (work->what == LAUNCH) add_on_host(to, from, n);
    if (work->what == BARRIER) swap_on_host(to, from, n);
    if (work->what == COPY) memcpy(to, from, work->bytes);
    if (work->what == FILL) memset(to, 0x5a, work->bytes);
    __asm__ volatile("" : : : "memory"); /* repeats are not merged */
}

static double sample(void *data, size_t contender, size_t round)
{
    (void)round;
    const setup *work = data;
    size_t budget = (size_t)(work->what == BARRIER ? 2 : 64) << 20;
    size_t repeats = bench_quick ? 1 : budget / (work->bytes + (32 << 10)) + 1;
    double start = bench_seconds();
    for (size_t i = 0; i < repeats; i++)
        (contender ? on_host : on_device)(work);
    BENCH_OK(mc_queue_wait(work->queue));
    return (bench_seconds() - start) * 1e6 / (double)repeats;
}

static void print_row(bench_table *table, setup *work, const char *name)
{
    char label[64];
    snprintf(label, sizeof label, "%s, %zu KiB", name, work->bytes >> 10);
    if (work->bytes > MAX_BYTES || !bench_selected(label)) return;
    BENCH_OK(mc_fill(work->queue, work->to, "", 1, work->bytes));
    bench_table_compare(table, label, sample, work);
    void *result = bench_array(work->bytes, 1);
    BENCH_OK(mc_copy(work->queue, result, work->to, work->bytes));
    BENCH_CHECK(memcmp(result, work->host_to, work->bytes) == 0);
    free(result);
}

static void print_table(setup *work)
{
    static const char *const columns[] = {"mc-runtime", "one host thread"};
    static const char *const names[] = {"launch", "launch with a barrier", "copy", "fill"};
    static const size_t kibibytes[] = {1, 4, 64, 256, 1 << 10, 16 << 10, 256 << 10};
    bench_table table = {.title = "Microseconds per call, back to back; a group covers 1 KiB",
                         .columns = columns,
                         .column_count = BENCH_COUNT(columns)};
    for (work->what = LAUNCH; work->what <= FILL; work->what++) {
        for (size_t i = 0; i < BENCH_COUNT(kibibytes) - (work->what == BARRIER); i++) {
            work->bytes = kibibytes[i] << 10;
            print_row(&table, work, names[work->what]);
        }
    }
}

int main(int argc, char **argv)
{
    bench_start(argc, argv, "Times launches, copies and fills within the device.", NULL);
    mc_device *device = bench_device();
    mc_program *program;
    setup work = {.host_to = bench_array(MAX_BYTES, 1), .host_from = bench_array(MAX_BYTES, 1)};
    uint64_t seed = 1;
    for (size_t i = 0; i < MAX_BYTES / sizeof(uint32_t); i++)
        work.host_from[i] = (uint32_t)bench_random(&seed);
    BENCH_OK(mc_queue_create(device, &work.queue));
    BENCH_OK(mc_program_build(device, source, NULL, &program));
    BENCH_OK(mc_program_kernel(program, "add", &work.kernels[LAUNCH]));
    BENCH_OK(mc_program_kernel(program, "swap", &work.kernels[BARRIER]));
    BENCH_OK(mc_memory_alloc(device, MC_MEMORY_DEVICE, MAX_BYTES, &work.to));
    BENCH_OK(mc_memory_alloc(device, MC_MEMORY_DEVICE, MAX_BYTES, &work.from));
    BENCH_OK(mc_copy(work.queue, work.from, work.host_from, MAX_BYTES));

    print_table(&work);

    BENCH_OK(mc_memory_free(device, work.to));
    BENCH_OK(mc_memory_free(device, work.from));
    BENCH_OK(mc_program_destroy(program));
    BENCH_OK(mc_queue_destroy(work.queue));
    free(work.host_to);
    free(work.host_from);
    return 0;
}
