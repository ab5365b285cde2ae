/* A program that has the loader only through dlopen, as a plug-in's host does. Threads that have
 * used it end after dlclose, the process forks then, and a block outlives it all. */
#include <dlfcn.h>
#include <err.h>
#include <mc/mc.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : errx(1, "%s is false", #condition))
#define CALL(library, name) ((__typeof__(name) *)dlsym(library, #name))

enum { THREADS = 4, ROUNDS = 5, BYTES = 8 << 20 };

static pthread_barrier_t all_closed;

static void *open_loader(mc_queue **queue)
{
    mc_device *device;
    void *loader = dlopen(LOADER, RTLD_NOW | RTLD_LOCAL);
    CHECK(loader && CALL(loader, mc_device_default)(&device) == MC_OK);
    CHECK(CALL(loader, mc_queue_create)(device, queue) == MC_OK);
    return loader;
}

static void close_loader(void *loader, mc_queue *queue)
{
    CHECK(CALL(loader, mc_queue_destroy)(queue) == MC_OK && dlclose(loader) == 0);
}

/* Leaves the thread with a message and a cache of blocks, which its end must release. */
static void *use_and_close(void *kept)
{
    mc_queue *queue;
    void *loader = open_loader(&queue), *block;
    CHECK(CALL(loader, mc_alloc)(queue, 100, &block) == MC_OK);
    CHECK(CALL(loader, mc_free)(queue, block) == MC_OK);
    CHECK(CALL(loader, mc_free)(queue, &block) == MC_ERROR_INVALID_ARGUMENT);
    CHECK(strstr(CALL(loader, mc_last_error)(), "mc_free"));
    CHECK(CALL(loader, mc_alloc)(queue, BYTES, kept) == MC_OK);
    CHECK(CALL(loader, mc_fill)(queue, *(void **)kept, "x", 1, BYTES) == MC_OK); /* on workers */
    close_loader(loader, queue);
    pthread_barrier_wait(&all_closed);
    return NULL;
}

static void free_kept(char **kept)
{
    mc_queue *queue;
    void *loader = open_loader(&queue);
    for (int i = 0; i < THREADS; i++)
        CHECK(kept[i][BYTES - 1] == 'x' && CALL(loader, mc_free)(queue, kept[i]) == MC_OK);
    close_loader(loader, queue);
}

int main(void)
{
    CHECK(!dlopen(LOADER, RTLD_NOW | RTLD_NOLOAD));
    pthread_barrier_init(&all_closed, NULL, THREADS);
    for (int round = 0, status; round < ROUNDS; round++) {
        pthread_t threads[THREADS];
        char *kept[THREADS];
        for (int i = 0; i < THREADS; i++)
            CHECK(pthread_create(&threads[i], NULL, use_and_close, &kept[i]) == 0);
        for (int i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
        pid_t child = fork();
        if (child == 0) _exit(0);
        CHECK(waitpid(child, &status, 0) == child && status == 0);
        free_kept(kept);
    }
    return 0;
}
