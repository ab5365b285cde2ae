/* Whole programs for the layers to watch: layers_scenes SCENE. */
#include <err.h>
#include <mc/mc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define OK(call) ((call) == MC_OK ? (void)0 : errx(1, "%s", mc_last_error()))
#define FRAME __attribute__((noinline)) static

/* In late.c, which is finalised after the loader. */
void at_very_end(void (*function)(void));

static mc_device *device;
static mc_queue *queue;
static mc_pool *pool;
static void *volatile kept[3];
static bool frees_late;
static const char *program;

FRAME void *take(size_t size)
{
    void *block;
    OK(mc_alloc(queue, size, &block));
    return block;
}

static void churn(size_t count, size_t size)
{
    for (size_t i = 0; i < count; i++)
        OK(mc_free(queue, take(size)));
}

FRAME void lose_three_small_blocks(void)
{
    for (volatile int i = 0; i < 3; i++)
        kept[i] = take(100);
}

FRAME void lose_one_of_each_kind(void)
{
    mc_event *event;
    mc_heap *heap;
    void *raw;
    OK(mc_event_create(device, &event));
    OK(mc_heap_create(device, 1 << 20, &heap));
    OK(mc_memory_alloc(device, MC_MEMORY_DEVICE, 5000, &raw));
}

static void leak(void)
{
    lose_three_small_blocks();
    lose_one_of_each_kind();
    churn(5, 777);
}

static void free_first(void)
{
    OK(mc_pool_free(pool, kept[0]));
}

__attribute__((destructor)) static void free_second(void)
{
    if (frees_late) OK(mc_pool_free(pool, kept[1]));
}

static void free_third(void)
{
    void *block;
    OK(mc_pool_alloc(pool, NULL, 33, 0, &block));
    OK(mc_pool_free(pool, block));
    OK(mc_pool_free(pool, kept[2]));
}

static void free_late(void)
{
    kept[0] = take(11);
    kept[1] = take(22);
    kept[2] = take(44);
    frees_late = true;
    at_very_end(free_third);
}

static void await(pid_t child)
{
    int status;
    if (waitpid(child, &status, 0) != child || status) errx(1, "a child failed");
}

static void fork_and_leak_in_child(void)
{
    void *parents = take(1111);
    pid_t child = fork();
    if (child == 0) exit(!take(2222));
    await(child);
    OK(mc_free(queue, parents));
}

static void start_another(void)
{
    void *parents = take(1111);
    pid_t child = fork();
    if (child == 0) _exit(execl(program, program, "few", NULL));
    await(child);
    OK(mc_free(queue, parents));
}

static void few(void)
{
    churn(1, 2222);
}

static void every_call(void)
{
    void *block = NULL, *raw;
    size_t pitch;
    churn(1, 1);
    churn(1, 0);
    OK(mc_pool_calloc(pool, NULL, 3, 100, 0, &block));
    OK(mc_sort(queue, mc_ascending(MC_U8), block, 300));
    OK(mc_pool_realloc(pool, queue, 1 << 20, 0, &block));
    OK(mc_pool_realloc(pool, queue, 1 << 19, 0, &block));
    if (mc_pool_realloc(pool, queue, SIZE_MAX, 0, &block) == MC_OK) errx(1, "it cannot succeed");
    OK(mc_pool_realloc(pool, queue, 0, 0, &block));
    OK(mc_pool_alloc_pitched(pool, queue, 10, 2, &pitch, &block));
    OK(mc_pool_free(pool, block));

    mc_heap *heap;
    OK(mc_heap_create_with(device, &(mc_heap_options){2 << 20, .max_size = 8 << 20}, &heap));
    OK(mc_heap_grow(heap, 4 << 20));
    OK(mc_heap_destroy(heap));

    mc_pool *inner;
    OK(mc_memory_alloc(device, MC_MEMORY_DEVICE, 4096, &raw));
    OK(mc_pool_create_with(device, &(mc_pool_options){.memory = raw, .memory_size = 4096}, &inner));
    OK(mc_pool_alloc(inner, queue, 4000, 0, &block));
    OK(mc_free(queue, block));
    OK(mc_pool_destroy(inner));
    OK(mc_memory_free(device, raw));
}

/* Large blocks go back to the pool at once, so the threads keep getting each other's addresses. */
static void *churn_and_resize(void *unused)
{
    mc_queue *own;
    OK(mc_queue_create(device, &own));
    for (size_t i = 0; i < 1500; i++) {
        void *block;
        OK(mc_pool_alloc(pool, own, i % 2 ? 300000 : 100, 0, &block));
        OK(mc_pool_realloc(pool, own, 200000 + i % 3 * 200000, 0, &block));
        OK(mc_fill(own, block, "", 1, 64));
        OK(mc_free(own, block));
    }
    OK(mc_queue_destroy(own));
    return unused;
}

static void run_threads(int forks)
{
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++)
        if (pthread_create(&threads[i], NULL, churn_and_resize, NULL)) errx(1, "no thread");
    while (forks--) {
        pid_t child = fork();
        if (child == 0) _exit(mc_free(queue, take(300000)));
        await(child);
    }
    for (size_t i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

static void threads(void)
{
    run_threads(0);
}

static void fork_under_load(void)
{
    run_threads(10);
}

static void many(void)
{
    churn(20000, 64);
}

static void crash(void)
{
    churn(100, 64);
    raise(SIGKILL);
}

static void small_files(void)
{
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, 1000});
    churn(100, 64);
}

static void open_queue(void)
{
    OK(mc_device_default(&device));
    OK(mc_queue_create(device, &queue));
    OK(mc_pool_default(device, MC_MEMORY_DEVICE, &pool));
}

static int pipe_ends[2];

static void closed_pipe(void)
{
    close(pipe_ends[0]);
    churn(100, 64);
}

static void trace_into_pipe(void)
{
    char path[32];
    if (pipe(pipe_ends) != 0) err(1, "pipe");
    snprintf(path, sizeof path, "/dev/fd/%d", pipe_ends[1]);
    setenv("MC_TRACE_FILE", path, 1);
}

/* The child has come and gone when the parent makes its first call. */
static void let_child_go_first(void)
{
    usleep(50000); /* files' times are coarse */
    pid_t child = fork();
    if (child == 0) _exit(execl(program, program, "few", NULL));
    await(child);
}

static void register_early(void)
{
    atexit(free_first);
}

int main(int argc, char **argv)
{
#define SCENE(name, prepare) \
    { \
#name, prepare, name \
    }
    static const struct {
        const char *name;
        void (*prepare)(void), (*play)(void);
    } scenes[] = {SCENE(leak, NULL),
                  SCENE(free_late, register_early),
                  SCENE(fork_and_leak_in_child, NULL),
                  SCENE(start_another, NULL),
                  SCENE(few, NULL),
                  SCENE(every_call, NULL),
                  SCENE(threads, NULL),
                  SCENE(fork_under_load, NULL),
                  SCENE(many, NULL),
                  SCENE(crash, NULL),
                  SCENE(small_files, NULL),
                  SCENE(closed_pipe, trace_into_pipe),
                  {"come_second", let_child_go_first, many}};
    program = argv[0];
    for (size_t i = 0; argc == 2 && i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(argv[1], scenes[i].name) != 0) continue;
        if (scenes[i].prepare) scenes[i].prepare();
        open_queue();
        scenes[i].play();
        OK(mc_queue_destroy(queue));
        return 0;
    }
    errx(2, "name one scene");
}
