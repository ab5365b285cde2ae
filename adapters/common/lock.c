#include "lock.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

void kit_lock(void)
{
    pthread_mutex_lock(&lock);
}

void kit_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

void kit_sleep(void)
{
    pthread_cond_wait(&changed, &lock);
}

void kit_wake(void)
{
    pthread_cond_broadcast(&changed);
}

static void unlock_in_child(void)
{
    pthread_cond_init(&changed, NULL); /* its sleepers are gone */
    kit_unlock();
}

/* Fork runs the earliest handler last, so registering at load time keeps this lock innermost. */
__attribute__((constructor)) static void hold_across_fork(void)
{
    pthread_atfork(kit_lock, kit_unlock, unlock_in_child);
}
