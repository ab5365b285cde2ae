#include "bench.h"

#include <dlfcn.h>
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MAX_FILTERS 32
#define MAX_ROUNDS 1000
#define LABEL_WIDTH 36
#define COST_WIDTH 11
#define RATIO_WIDTH 9

bool bench_quick;
static size_t rounds = 7;
static const char *filters[MAX_FILTERS];
static size_t filter_count;
static FILE *ratios;

void bench_fail(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    va_end(values);
    exit(1);
}

static void print_help(const char *purpose, const char *operands)
{
    printf("Usage: %s [OPTION]... %s\n%s\n\n"
           "  --only TEXT    run the rows whose label contains TEXT; may be repeated\n"
           "  --rounds N     take the median of N timings (default %zu)\n"
           "  --ratios FILE  also write each row's title, label and lowest ratio, between tabs\n"
           "  --quick        only check results; the times mean nothing\n\n"
           "MC_ADAPTERS picks the device.\n",
           program_invocation_short_name, operands ? operands : "", purpose, rounds);
}

static void set_rounds(const char *text)
{
    char *end;
    rounds = strtoul(text, &end, 10);
    if (*end || rounds < 1 || rounds > MAX_ROUNDS)
        bench_fail("--rounds takes a number from 1 to %d, not \"%s\"", MAX_ROUNDS, text);
}

int bench_start(int argc, char **argv, const char *purpose, const char *operands)
{
    static const struct option options[] = {
        {"quick", no_argument, NULL, 'q'},      {"rounds", required_argument, NULL, 'r'},
        {"only", required_argument, NULL, 'o'}, {"ratios", required_argument, NULL, 'R'},
        {"help", no_argument, NULL, 'h'},       {0}};
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        switch (option) {
        case 'q':
            bench_quick = true;
            rounds = 1;
            break;
        case 'r':
            set_rounds(optarg);
            break;
        case 'o':
            if (filter_count == MAX_FILTERS) bench_fail("more than %d filters", MAX_FILTERS);
            filters[filter_count++] = optarg;
            break;
        case 'R':
            if (!(ratios = fopen(optarg, "w"))) bench_fail("%s: %m", optarg);
            break;
        case 'h':
            print_help(purpose, operands);
            exit(0);
        default:
            bench_fail("see --help");
        }
    }
    if (!operands && optind < argc) bench_fail("unexpected \"%s\"; see --help", argv[optind]);
    return optind;
}

bool bench_selected(const char *label)
{
    for (size_t i = 0; i < filter_count; i++)
        if (strcasestr(label, filters[i])) return true;
    return filter_count == 0;
}

void *bench_array(size_t count, size_t item_size)
{
    void *array = calloc(count ? count : 1, item_size);
    if (!array) bench_fail("the host is out of memory");
    return array;
}

mc_device *bench_device(void)
{
    static mc_device *device;
    if (device) return device;
    BENCH_OK(mc_device_default(&device));
    printf("Device: %s (%s)\n", mc_device_name(device), mc_device_adapter(device));
    return device;
}

double bench_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static uint64_t (*count_calls)(const char *function);

bool bench_counts_calls(void)
{
    if (count_calls || strcmp(mc_device_adapter(bench_device()), "cuda") != 0) return count_calls;
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    if (driver) count_calls = (uint64_t(*)(const char *))dlsym(driver, "mc_doubles_calls");
    return count_calls;
}

double bench_meter(void)
{
    return bench_counts_calls() ? (double)count_calls(NULL) : bench_seconds() * 1e9;
}

/* SplitMix64. */
uint64_t bench_random(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

uint64_t bench_log_uniform(uint64_t *state, uint64_t least, uint64_t most)
{
    double fraction = (double)(bench_random(state) >> 11) * 0x1p-53;
    return (uint64_t)llround((double)least * pow((double)most / (double)least, fraction));
}

static int by_value(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (isnan(values[i])) return NAN;
    qsort(values, count, sizeof *values, by_value);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

void bench_compare(size_t count, bench_sample *sample, void *data, double *medians)
{
    size_t warm_ups = bench_quick ? 0 : 1, total = warm_ups + rounds;
    double *costs = bench_array(count * total, sizeof *costs);
    for (size_t round = 0; round < total; round++) {
        for (size_t turn = 0; turn < count; turn++) {
            size_t contender = (round + turn) % count;
            costs[contender * total + round] = sample(data, contender, round);
        }
    }
    for (size_t i = 0; i < count; i++)
        medians[i] = median(costs + i * total + warm_ups, rounds);
    free(costs);
}

bench_table bench_metered_table(const char *const *columns, size_t count)
{
    bool calls = bench_counts_calls();
    return (bench_table){.title = calls ? "Driver calls per step" : "Nanoseconds per step",
                         .columns = columns,
                         .column_count = calls ? 1 : count};
}

static void print_heading(const bench_table *table)
{
    BENCH_CHECK(table->column_count <= BENCH_MAX_COLUMNS);
    printf("\n%s\n%*s", table->title, LABEL_WIDTH, "");
    for (size_t i = 0; i < table->column_count; i++)
        printf(" %*s", i ? COST_WIDTH + RATIO_WIDTH : COST_WIDTH, table->columns[i]);
    putchar('\n');
}

static void print_cost(double cost)
{
    if (isnan(cost))
        printf(" %*s", COST_WIDTH, "-");
    else
        printf(" %*.*f", COST_WIDTH, cost >= 1000 || cost == floor(cost) ? 0 : 2, cost);
}

static void print_ratio(double ratio)
{
    if (isnormal(ratio))
        printf(" %*.2fx", RATIO_WIDTH - 2, ratio);
    else
        printf("%*s", RATIO_WIDTH, "");
}

void bench_table_row(bench_table *table, const char *label, const double *costs)
{
    if (table->rows++ == 0) print_heading(table);
    printf("%-*s", LABEL_WIDTH, label);
    print_cost(costs[0]);
    double lowest = NAN;
    for (size_t i = 1; i < table->column_count; i++) {
        double ratio = costs[i] / costs[0];
        print_cost(costs[i]);
        print_ratio(ratio);
        if (!isnormal(ratio)) continue;
        lowest = fmin(lowest, ratio);
        table->log_ratio_sums[i] += log(ratio);
        table->ratio_counts[i]++;
    }
    putchar('\n');
    if (!ratios || isnan(lowest)) return;
    fprintf(ratios, "%s\t%s\t%g\n", table->title, label, lowest);
    if (fflush(ratios) != 0) bench_fail("the file of ratios: %m");
}

void bench_table_compare(bench_table *table, const char *label, bench_sample *sample, void *data)
{
    double medians[BENCH_MAX_COLUMNS] = {0};
    BENCH_CHECK(table->column_count <= BENCH_MAX_COLUMNS);
    if (!bench_selected(label)) return;
    bench_compare(table->column_count, sample, data, medians);
    bench_table_row(table, label, medians);
}

void bench_table_end(const bench_table *table)
{
    if (table->rows < 2 || table->column_count < 2) return;
    printf("%-*s %*s", LABEL_WIDTH, "geometric mean", COST_WIDTH, "");
    for (size_t i = 1; i < table->column_count; i++) {
        size_t count = table->ratio_counts[i];
        printf(" %*s", COST_WIDTH, "");
        print_ratio(count ? exp(table->log_ratio_sums[i] / (double)count) : NAN);
    }
    putchar('\n');
}

const bench_malloc_calls *bench_mimalloc(void)
{
    static bench_malloc_calls calls;
    static bool tried;
    if (!tried) {
        tried = true;
        void *library = dlopen("libmimalloc.so", RTLD_NOW | RTLD_LOCAL);
        if (!library) {
            printf("Without mimalloc: %s\n", dlerror());
            return NULL;
        }
        calls.malloc = (void *(*)(size_t))dlsym(library, "mi_malloc");
        calls.free = (void (*)(void *))dlsym(library, "mi_free");
        calls.collect = (void (*)(bool))dlsym(library, "mi_collect");
        calls.aligned_alloc = (void *(*)(size_t, size_t))dlsym(library, "mi_aligned_alloc");
        calls.calloc = (void *(*)(size_t, size_t))dlsym(library, "mi_calloc");
        calls.realloc = (void *(*)(void *, size_t))dlsym(library, "mi_realloc");
        calls.usable_size = (size_t(*)(void *))dlsym(library, "mi_usable_size");
        BENCH_CHECK(calls.malloc && calls.free && calls.collect && calls.aligned_alloc &&
                    calls.calloc && calls.realloc && calls.usable_size);
    }
    return calls.malloc ? &calls : NULL;
}
