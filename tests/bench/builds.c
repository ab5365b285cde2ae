/* What it takes to get a kernel, beside the compiler or the OpenCL driver alone. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

#include "queue.h"

enum { OURS, COMPILER, OPENCL };
enum { FIRST, CACHED, LOADED };
enum { MOST_IMAGE_BYTES = 64 << 20 };

#define BODY "{ size_t i = %s; if (i < n) to[i] = %uu * to[i] + 1; }\n"

static bool has_opencl;
static char *image;
static size_t image_size;

static bool build_ours(int how, unsigned factor)
{
    char source[256];
    mc_program *program;
    snprintf(
        source, sizeof source,
        "#include <mc/kernel.h>\nMC_KERNEL void scale(MC_GLOBAL uint32_t *to, uint32_t n)" BODY,
        "mc_global_id()", factor);
    BENCH_OK(how == LOADED ? mc_program_load(bench_device(), image, image_size, &program)
                           : mc_program_build(bench_device(), source, NULL, &program));
    BENCH_OK(mc_program_destroy(program));
    return true;
}

static bool run_compiler(unsigned factor)
{
    /* NOLINTNEXTLINE(cert-env33-c): the command is a constant */
    FILE *compiler = popen("cc -O3 -march=native -fPIC -shared -pipe -x c - -o /dev/null", "w");
    BENCH_CHECK(compiler);
    fprintf(compiler,
            "#include <stddef.h>\nvoid scale(unsigned *to, size_t n) { for (size_t j = 0; j < n; "
            "j++)" BODY "}",
            "j", factor);
    return pclose(compiler) == 0;
}

static bool build_on_driver(unsigned factor)
{
    char source[256];
    snprintf(source, sizeof source, "kernel void scale(global uint *to, uint n)" BODY,
             "get_global_id(0)", factor);
    return bench_opencl_build(source);
}

static double sample(void *data, size_t contender, size_t round)
{
    (void)round;
    int how = *(int *)data;
    unsigned factor = 3;
    if (how == FIRST) BENCH_CHECK(getrandom(&factor, sizeof factor, 0) == sizeof factor);
    double start = bench_seconds();
    bool built = contender == OURS       ? build_ours(how, factor)
                 : contender == COMPILER ? how == FIRST && !has_opencl && run_compiler(factor)
                                         : how != LOADED && has_opencl && build_on_driver(factor);
    return built ? (bench_seconds() - start) * 1e3 : NAN;
}

static void read_image(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file) bench_fail("cannot open %s", path);
    image = bench_array(MOST_IMAGE_BYTES, 1);
    image_size = fread(image, 1, MOST_IMAGE_BYTES, file);
    fclose(file);
}

int main(int argc, char **argv)
{
    static const char *const columns[] = {"mc-runtime", "cc alone", "raw OpenCL"};
    static const char *const labels[] = {"first build", "cached build", "image"};
    int first =
        bench_start(argc, argv, "Times building a small kernel, and loading an image.", "[IMAGE]");
    if (first < argc) read_image(argv[first]);
    mc_queue *queue;
    BENCH_OK(mc_queue_create(bench_device(), &queue));
    has_opencl = bench_opencl_open(queue);
    bench_table table = {.title = "Milliseconds", .columns = columns, .column_count = 3};
    for (int how = FIRST; how <= (image ? LOADED : CACHED); how++)
        bench_table_compare(&table, labels[how], sample, &how);
    BENCH_OK(mc_queue_destroy(queue));
    return 0;
}
