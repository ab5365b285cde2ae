/* A user's program under AddressSanitizer or Memcheck, which end a process with FOUND. Each case is
 * run twice: as it should be written, and with its mistake. Then the whole scenario must pass. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scenario/scenario.h"

enum { FOUND = 99 };

static mc_queue *queue;
static mc_pool *pool;

static char *allocate(size_t size, size_t alignment)
{
    void *block;
    BENCH_OK(mc_pool_alloc(pool, queue, size, alignment, &block));
    memset(block, 1, size);
    return block;
}

static void touch(char *address)
{
    *(volatile char *)address = 2;
}

static void overflow_beside_a_live_block(size_t size, size_t alignment, bool wrong)
{
    char *first = allocate(size, alignment), *second = allocate(size, alignment);
    touch((first < second ? first : second) + size - !wrong);
}

static void overflow_of_an_odd_size(bool wrong)
{
    overflow_beside_a_live_block(101, 0, wrong);
}

static void overflow_of_a_class_size(bool wrong)
{
    overflow_beside_a_live_block(1024, 0, wrong);
}

static void overflow_of_whole_pages(bool wrong)
{
    overflow_beside_a_live_block(2 * MIB, 0, wrong);
}

static void overflow_within_the_alignment(bool wrong)
{
    overflow_beside_a_live_block(512, 4096, wrong);
}

static void overflow_in_a_chunk(bool wrong)
{
    BENCH_OK(mc_pool_create_with(device, &(mc_pool_options){.plain_chunks = true}, &pool));
    overflow_beside_a_live_block(256, 0, wrong);
}

static void overflow_under_a_limit(bool wrong)
{
    BENCH_OK(mc_pool_set(pool, MC_POOL_LIMIT_BYTES, 64 * MIB));
    overflow_beside_a_live_block(1000, 0, wrong);
}

static void underflow(bool wrong)
{
    allocate(256, 0);
    touch(allocate(256, 0) - wrong);
}

static void overflow_by_a_copy(bool wrong)
{
    const char text[257] = "";
    BENCH_OK(mc_copy(queue, allocate(256, 0), text, 256 + wrong));
}

static void overflow_of_the_usable_size(bool wrong)
{
    char *block = allocate(100, 0);
    size_t size;
    BENCH_OK(mc_usable_size(device, block, &size));
    touch(block + size - !wrong);
}

static void overflow_after_resizing(size_t old_size, size_t size, bool wrong)
{
    void *block = allocate(old_size, 0);
    BENCH_OK(mc_pool_realloc(pool, queue, size, 0, &block));
    memset(block, 3, size);
    touch((char *)block + size - !wrong);
}

static void overflow_after_shrinking(bool wrong)
{
    overflow_after_resizing(5000, 1003, wrong);
}

static void overflow_after_growing(bool wrong)
{
    overflow_after_resizing(1003, 4096, wrong);
}

/* Sanitizers see only into kernels that are built for them. */
static mc_program *build(const char *source)
{
#ifdef __SANITIZE_ADDRESS__
    const char *options = "-fsanitize=address";
#else
    const char *options = NULL;
#endif
    mc_program *program;
    BENCH_OK(mc_program_build(device, source, options, &program));
    return program;
}

static void launch(mc_program *program, const char *name, size_t items, size_t room)
{
    mc_kernel *kernel;
    BENCH_OK(mc_program_kernel(program, name, &kernel));
    BENCH_OK(MC_LAUNCH(queue, kernel, 1, items, allocate(room * sizeof(int), 0)));
}

/* The first of the two with barriers leaves frames on the fibres, where the second has an array. */
static const char kernels[] =
    "#include <mc/kernel.h>\n"
    "#define APART __attribute__((noinline)) static\n"
    "APART int fill(volatile int *to, int n) { while (n--) to[n] = 1; return *to; }\n"
    "APART int deep(void) { int row[200]; return fill(row, 200); }\n"
    "MC_KERNEL void set(MC_GLOBAL int *to) { to[mc_global_id()] = 1; }\n"
    "MC_KERNEL void first(MC_GLOBAL int *to) {\n"
    "    int a[30], b[50]; fill(a, 30); mc_barrier(); to[mc_global_id()] = fill(b, 50);\n"
    "}\n"
    "MC_KERNEL void second(MC_GLOBAL int *to) { mc_barrier(); to[mc_global_id()] = deep(); }\n";

static void overflow_by_a_kernel(bool wrong)
{
    launch(build(kernels), "set", 64 + wrong, 64);
}

static void overflow_after_a_barrier(bool wrong)
{
    mc_program *program = build(kernels);
    launch(program, "first", 9, 9);
    launch(program, "second", 8 + wrong, 8);
}

static void use_after_free(bool wrong)
{
    char *freed = allocate(256, 0);
    BENCH_OK(mc_free(queue, freed));
    char *next = allocate(256, 0);
    touch(wrong ? freed : next);
}

static void use_after_a_move(bool wrong)
{
    char *old = allocate(256, 0);
    void *block = old;
    allocate(256, 0);
    BENCH_OK(mc_pool_realloc(pool, queue, 10000, 0, &block));
    touch(wrong ? old : block);
}

/* The pool's addresses may be anybody's after a trim. Until then, they stay forbidden. */
static void use_without_a_trim(bool wrong)
{
    char *block = allocate(4 * MIB, 0);
    BENCH_OK(mc_free(queue, block));
    if (!wrong) {
        BENCH_OK(mc_pool_trim(pool, 0));
        BENCH_CHECK(mmap(block, MIB, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == block);
    }
    touch(block);
}

#define CASE(name) {#name, name},
static const struct {
    const char *name;
    void (*run)(bool wrong);
} cases[] = {
    /* clang-format off */
    CASE(overflow_of_an_odd_size) CASE(overflow_of_a_class_size) CASE(overflow_of_whole_pages)
    CASE(overflow_within_the_alignment) CASE(overflow_in_a_chunk) CASE(overflow_under_a_limit)
    CASE(underflow) CASE(overflow_by_a_copy) CASE(overflow_of_the_usable_size)
    CASE(overflow_after_shrinking) CASE(overflow_after_growing) CASE(overflow_by_a_kernel)
    CASE(overflow_after_a_barrier) CASE(use_after_free) CASE(use_after_a_move) CASE(use_without_a_trim)
    /* clang-format on */
};

static void expect_verdict(size_t index, bool wrong)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        cases[index].run(wrong);
        _exit(0);
    }
    BENCH_CHECK(child > 0 && waitpid(child, &status, 0) == child);
    if (status != (wrong ? FOUND << 8 : 0))
        bench_fail("%s, written %s, ended with status %#x", cases[index].name,
                   wrong ? "wrongly" : "rightly", status);
}

/* Nothing disturbs the scenario here. */

void step_begin(const char *call)
{
    (void)call;
}

void step_attempt(void) {}

bool step_failed(mc_status status)
{
    BENCH_OK(status);
    return false;
}

bool step_skip(void)
{
    return false;
}

bool step_was_disturbed(void)
{
    return false;
}

int main(int argc, char **argv)
{
    bench_start(argc, argv, "Makes mistakes with pool blocks, for a memory checker to find.", NULL);
    start_exporter();
    BENCH_OK(mc_device_default(&device));
    BENCH_OK(mc_pool_default(device, MC_MEMORY_DEVICE, &pool));
    queue = open_queue();
    for (size_t i = 0; i < BENCH_COUNT(cases); i++) {
        expect_verdict(i, false);
        expect_verdict(i, true);
    }
    BENCH_OK(mc_queue_destroy(queue));

    for (const chapter *each = chapters; each->name; each++)
        if (!bench_quick || each->cost == CHEAP) each->run();
    item_count = 300007; /* enough for vectors, scratch and workers */
    if (!bench_quick) use_algorithms();
    return 0;
}
