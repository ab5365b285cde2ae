/* Twenty threads make the first call at once. A plain program, so that it runs under
 * ThreadSanitizer. MC_ADAPTERS is the path of a fake adapter with three devices. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include <mc/mc.h>

enum { THREADS = 20, DEVICES = 3 };

typedef struct {
    pthread_t thread;
    mc_device *devices[DEVICES];
    bool right;
} caller;

static pthread_barrier_t start_line;

static void *call(void *data)
{
    caller *self = data;
    size_t count;
    pthread_barrier_wait(&start_line);
    self->right = mc_device_list(self->devices, DEVICES, &count) == MC_OK && count == DEVICES &&
                  mc_queue_wait(NULL) != MC_OK && strstr(mc_last_error(), "mc_queue_wait");
    return NULL;
}

int main(void)
{
    static caller callers[THREADS];
    pthread_barrier_init(&start_line, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&callers[i].thread, NULL, call, &callers[i]) != 0) return 1;

    int agreeing = 0;
    for (int i = 0; i < THREADS; i++) {
        pthread_join(callers[i].thread, NULL);
        agreeing += callers[i].right &&
                    memcmp(callers[i].devices, callers[0].devices, sizeof callers[0].devices) == 0;
    }
    void *fake = dlopen(FAKE_ADAPTER, RTLD_NOW | RTLD_NOLOAD);
    int starts = fake ? *(int *)dlsym(fake, "fake_starts") : 0;
    printf("%d of %d threads agree, after %d start(s)\n", agreeing, THREADS, starts);
    return !(agreeing == THREADS && starts == 1);
}
