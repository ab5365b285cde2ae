/* The loader while malloc fails. This file replaces malloc, which sanitizers do too, so their
 * builds leave it out. */
#include <errno.h>
#include <pthread.h>

#include "sandbox.h"

SUITE(no_memory);

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);

static _Thread_local long successes_left = -1; /* negative: no limit */
static _Thread_local bool refused;
static _Thread_local long *live_blocks; /* counted if set */

static bool refuse(void)
{
    if (successes_left > 0)
        successes_left--;
    else if (successes_left == 0) {
        errno = ENOMEM;
        refused = true;
        return true;
    }
    return false;
}

static void *counted(void *block)
{
    if (block && live_blocks) ++*live_blocks;
    return block;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
MC_API void *malloc(size_t size)
{
    return refuse() ? NULL : counted(__libc_malloc(size));
}

MC_API void *calloc(size_t count, size_t size)
{
    return refuse() ? NULL : counted(__libc_calloc(count, size));
}

MC_API void *realloc(void *block, size_t size)
{
    if (!block) return malloc(size);
    return refuse() ? NULL : __libc_realloc(block, size);
}

MC_API void free(void *block)
{
    if (block && live_blocks) --*live_blocks;
    __libc_free(block);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void run_thread(void *(*body)(void *), void *data)
{
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, body, data), 0);
    pthread_join(thread, NULL);
}

static void *fail_twice(void *counter)
{
    live_blocks = counter;
    mc_queue_wait(NULL);
    mc_event_wait(NULL);
    return NULL;
}

Test(no_memory, a_thread_that_ends_leaves_no_message_behind)
{
    long blocks = 0;
    run_thread(fail_twice, &blocks);
    cr_assert_eq(blocks, 0);
}

static void *fail_without_malloc(void *right_messages)
{
    successes_left = 0;
    mc_queue_wait(NULL);
    *(int *)right_messages += strcmp(mc_last_error(), "mc_queue_wait: queue is NULL") == 0;
    return NULL;
}

Test(no_memory, messages_need_no_malloc_on_any_number_of_threads)
{
    int right_messages = 0;
    for (int i = 0; i < 200; i++)
        run_thread(fail_without_malloc, &right_messages);
    cr_assert_eq(right_messages, 200);
}

Test(no_memory, a_long_message_keeps_its_beginning)
{
    add_fake("good", "devices=c");
    mc_device *device = default_device();
    const char *log = text_of("first error%10000s", "last error");
    mc_program *program;
    successes_left = 0;
    mc_status status = mc_program_build(device, log, "-O2", &program);
    successes_left = -1;
    FAILS(status, MC_ERROR_BUILD, "mc_program_build(options=-O2): the compiler said: first error");
}

/* Each call gets one allocation further than the last. */
Test(no_memory, discovery_fails_cleanly_at_every_allocation_and_then_succeeds)
{
    const char *paths[] = {add_fake("first", "devices=cc"), add_fake("second", "devices=c")};
    setenv("MC_ADAPTERS", text_of("%s,second", paths[0]), 1);
    setenv("MC_LAYERS", "validate", 1);
    long failures = 0;
    for (;; failures++) {
        size_t count;
        refused = false;
        successes_left = failures;
        mc_status status = mc_adapter_list(NULL, 0, &count);
        successes_left = -1;
        if (status == MC_OK) break;
        cr_assert(refused);
        FAILS(status, MC_ERROR_OUT_OF_MEMORY, "the host is out of memory");
    }
    cr_assert_gt(failures, 5);
    cr_assert_gt(starts_of(paths[0]) + starts_of(paths[1]), 2, "no start ran out of memory");
    cr_assert_str_eq(device_names(), "first:0 first:1 second:0");
}
