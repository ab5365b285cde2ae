/* What a queue's work costs, beside the host's plain way to do it, OpenMP, and OpenCL's own calls.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "queue.h"

#define MAX_BYTES ((size_t)(bench_quick || bench_counts_calls() ? 4 : 256) << 20)
#define BUFFER_BYTES (MAX_BYTES + 64)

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

enum { OURS, HOST, OPENMP, OPENCL };

static mc_queue *queue, *far_queue;
static mc_kernel *kernels[2];
static char *device_to, *device_from, *far_to, *host_to, *host_from, *result;
static bool has_opencl;

static size_t width_of(const queue_job *job)
{
    return job->width ? job->width : job->size;
}

static void pass_event(void)
{
    mc_event *event;
    BENCH_OK(mc_event_create(bench_device(), &event));
    BENCH_OK(mc_event_record(event, queue));
    BENCH_OK(mc_event_wait(event));
    BENCH_OK(mc_event_destroy(event));
}

static char *destination(const queue_job *job)
{
    return (job->what == DOWNLOAD ? result : job->what == BETWEEN ? far_to : device_to) + job->skew;
}

static bool on_device(const queue_job *job)
{
    size_t n = job->size / sizeof(uint32_t), width = job->width;
    char *to = destination(job);
    mc_queue *made;
    if (job->what <= BARRIER)
        BENCH_OK(
            MC_LAUNCH(queue, kernels[job->what], n / GROUP_SIZE, GROUP_SIZE, to, device_from, n));
    else if (job->what == FILL && width)
        BENCH_OK(mc_fill_2d(queue, to, 2 * width, QUEUE_PATTERN, job->pattern_size, width,
                            job->size / width));
    else if (job->what == FILL)
        BENCH_OK(mc_fill(queue, to, QUEUE_PATTERN, job->pattern_size, job->size));
    else if (width)
        BENCH_OK(mc_copy_2d(queue, to, 2 * width, device_from, width, width, job->size / width));
    else if (job->what == BETWEEN)
        BENCH_OK(mc_copy_between(far_queue, to, queue, device_from, job->size));
    else if (job->what == NEW_QUEUE)
        BENCH_CHECK(!mc_queue_create(bench_device(), &made) && !mc_queue_destroy(made));
    else if (job->what == NEW_EVENT)
        pass_event();
    else
        BENCH_OK(mc_copy(queue, to, device_from, job->size));
    if (job->waits) BENCH_OK(mc_queue_wait(queue));
    return true;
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

static void fill_on_host(char *to, size_t pattern_size, size_t size)
{
    if (pattern_size == 1) memset(to, *QUEUE_PATTERN, size);
    for (size_t i = 0; pattern_size == 8 && i < size; i += 8)
        memcpy(to + i, QUEUE_PATTERN, 8); /* NOLINT(bugprone-not-null-terminated-result) */
    for (size_t i = 0; pattern_size == 12 && i < size; i += 12)
        memcpy(to + i, QUEUE_PATTERN, 12); /* NOLINT(bugprone-not-null-terminated-result) */
}

static bool on_host(const queue_job *job)
{
    size_t n = job->size / sizeof(uint32_t), width = width_of(job);
    if (job->what == LAUNCH) add_on_host((uint32_t *)host_to, (uint32_t *)host_from, n);
    if (job->what == BARRIER) swap_on_host((uint32_t *)host_to, (uint32_t *)host_from, n);
    for (size_t done = 0; job->what > BARRIER && done < job->size; done += width)
        if (job->what == FILL)
            fill_on_host(host_to + job->skew + 2 * done, job->pattern_size, width);
        else
            memcpy(host_to + job->skew + 2 * done, host_from + done, width);
    return job->size != 0;
}

static bool on_openmp(const queue_job *job)
{
#ifdef _OPENMP
    uint32_t *to = (uint32_t *)host_to, *from = (uint32_t *)host_from;
    size_t n = job->size / sizeof *to;
    if (job->what != LAUNCH || bench_quick) return false;
#pragma omp parallel for simd
    for (size_t i = 0; i < n; i++)
        to[i] = 3 * from[i] + 1;
    return true;
#else
    (void)job;
    return false;
#endif
}

static bool on_opencl(const queue_job *job)
{
    return has_opencl && bench_opencl_run(job, destination(job), device_from);
}

static bool repeat(const queue_job *job, size_t contender, size_t count)
{
    static bool (*const ways[])(const queue_job *) = {on_device, on_host, on_openmp, on_opencl};
    for (size_t i = 0; i < count; i++)
        if (!ways[contender](job)) return false;
    if (contender == OURS) BENCH_OK(mc_queue_wait(queue));
    if (contender == OPENCL) bench_opencl_finish();
    return true;
}

static double sample(void *data, size_t contender, size_t round)
{
    (void)round;
    const queue_job *job = data;
    size_t budget = (size_t)(job->what == BARRIER ? 2 : 32) << 20;
    size_t repeats =
        bench_quick || bench_counts_calls() ? 1 : budget / (job->size + (32 << 10)) + 1;
    if (!repeat(job, contender, repeats)) return NAN; /* brings its buffers into the caches */
    double start = bench_meter();
    repeat(job, contender, repeats);
    double cost = bench_meter() - start;
    if (contender == OPENMP)
        usleep(10000); /* its threads spin on, which would slow the next down */
    return cost / (double)repeats;
}

static void check_result(const queue_job *job)
{
    size_t span = job->skew + (job->width ? 2 : 1) * job->size;
    mc_queue *holder = job->what == BETWEEN ? far_queue : queue;
    char *start = destination(job) - job->skew;
    memset(host_to, 0, span);
    memset(result, 0, span);
    if (start != result) BENCH_OK(mc_fill(holder, start, "", 1, span));
    on_host(job);
    on_device(job);
    if (start != result) BENCH_OK(mc_copy(holder, result, start, span));
    BENCH_CHECK(memcmp(result, host_to, span) == 0);
}

static void print_rows(bench_table *table, const char *name, queue_job job, const size_t *kibibytes)
{
    do {
        char label[64];
        size_t size = *kibibytes << 10;
        snprintf(label, sizeof label, size ? "%s, %zu KiB" : "%s", name, *kibibytes);
        job.size = size - job.skew - size % (job.pattern_size ? job.pattern_size : 1);
        if (size > MAX_BYTES / (job.width ? 2 : 1) || !bench_selected(label)) continue;
        bench_table_compare(table, label, sample, &job);
        check_result(&job);
    } while (*kibibytes && *++kibibytes);
}

static void print_table(void)
{
    static const char *const columns[] = {"mc-runtime", "one host thread", "OpenMP", "raw OpenCL"};
    static const size_t all[] = {1, 4, 64, 256, 1 << 10, 16 << 10, 256 << 10, 0};
    static const size_t some[] = {1, 300, 30000, 0}, none[] = {0};
    bench_table table = bench_metered_table(columns, BENCH_COUNT(columns));
    print_rows(&table, "launch", (queue_job){.what = LAUNCH}, all);
    print_rows(&table, "launch and wait", (queue_job){.what = LAUNCH, .waits = true}, some);
    print_rows(&table, "barrier", (queue_job){.what = BARRIER}, (size_t[]){1, 1 << 10, 0});
    print_rows(&table, "copy", (queue_job){.what = COPY}, all);
    print_rows(&table, "copy, odd", (queue_job){.what = COPY, .skew = 3}, some);
    print_rows(&table, "copy, rows of 64 B", (queue_job){.what = COPY, .width = 64}, some);
    print_rows(&table, "copy to the host", (queue_job){.what = DOWNLOAD}, some);
    if (far_queue) print_rows(&table, "copy between", (queue_job){.what = BETWEEN}, some);
    print_rows(&table, "fill", (queue_job){.what = FILL, .pattern_size = 1}, all);
    print_rows(&table, "fill with 8 B", (queue_job){.what = FILL, .pattern_size = 8}, some);
    print_rows(&table, "fill with 12 B", (queue_job){.what = FILL, .pattern_size = 12}, some);
    print_rows(&table, "fill, rows of 64 B",
               (queue_job){.what = FILL, .pattern_size = 1, .width = 64}, some);
    print_rows(&table, "new queue", (queue_job){.what = NEW_QUEUE}, none);
    print_rows(&table, "new event, record and wait", (queue_job){.what = NEW_EVENT}, none);
}

static char *buffer_on(mc_device *device)
{
    void *buffer;
    BENCH_OK(mc_memory_alloc(device, MC_MEMORY_DEVICE, BUFFER_BYTES, &buffer));
    return buffer;
}

static void find_far_device(void)
{
    mc_device *devices[2];
    size_t count;
    BENCH_OK(mc_device_list(devices, 2, &count));
    if (count < 2) return;
    mc_device *far = devices[devices[0] == bench_device()];
    BENCH_OK(mc_queue_create(far, &far_queue));
    far_to = buffer_on(far);
}

/* Like a pool's memory, it asks for huge pages. */
static char *host_buffer(void)
{
    char *buffer =
        mmap(NULL, BUFFER_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    BENCH_CHECK(buffer != MAP_FAILED);
    madvise(buffer, BUFFER_BYTES, MADV_HUGEPAGE);
    return buffer;
}

int main(int argc, char **argv)
{
    bench_start(argc, argv, "Times launches, copies and fills, and new queues and events.", NULL);
    mc_device *device = bench_device();
    mc_program *program;
    host_to = host_buffer();
    host_from = host_buffer();
    result = host_buffer();
    uint64_t seed = 1;
    for (size_t i = 0, count = MAX_BYTES / sizeof seed; i < count; i++)
        ((uint64_t *)host_from)[i] = bench_random(&seed);
    BENCH_OK(mc_queue_create(device, &queue));
    BENCH_OK(mc_program_build(device, source, NULL, &program));
    BENCH_OK(mc_program_kernel(program, "add", &kernels[LAUNCH]));
    BENCH_OK(mc_program_kernel(program, "swap", &kernels[BARRIER]));
    device_to = buffer_on(device);
    device_from = buffer_on(device);
    BENCH_OK(mc_copy(queue, device_from, host_from, MAX_BYTES));
    find_far_device();
    has_opencl = bench_opencl_open(queue);
    print_table();
    BENCH_OK(mc_program_destroy(program));
    return 0;
}
