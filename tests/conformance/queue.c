/* Queues and events: order, errors, threads and fork. */
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "slow.h"

static const mc_status invalid = MC_ERROR_INVALID_ARGUMENT;

static mc_program *program;
static mc_queue *second;
static mc_event *event;
static uint32_t *word;

static void set_up(void)
{
    open_device();
    program = build_slow_store(device);
    word = device_block(sizeof *word);
    OK(mc_queue_wait(queue));
    OK(mc_queue_create(device, &second));
    OK(mc_event_create(device, &event));
}

static void tear_down(void)
{
    mc_event_destroy(event);
    mc_queue_destroy(second);
    mc_program_destroy(program);
    close_device();
}

TestSuite(queues, .init = set_up, .fini = tear_down);

Test(queues, work_runs_in_order)
{
    store_slowly(queue, program, word, 1);
    OK(mc_fill(queue, word, &(uint32_t){2}, 4, 4));
    cr_assert_eq(read_word(queue, word), 2);
}

Test(queues, null_is_refused_or_destroyed)
{
    mc_device *owner;
    OK(mc_queue_device(second, &owner));
    cr_assert_eq(owner, device);

    mc_queue *made = queue;
    FAILS(mc_queue_create(NULL, &made), invalid, "device");
    cr_assert_null(made);
    FAILS(mc_queue_create(device, NULL), invalid, "mc_queue_create");
    FAILS(mc_queue_wait(NULL), invalid, "queue");
    FAILS(mc_queue_wait_event(queue, NULL), invalid, "event is NULL");
    FAILS(mc_event_create(device, NULL), invalid, "event is NULL");
    FAILS(mc_event_record(event, NULL), invalid, "queue is NULL");
    FAILS(mc_event_query(event, NULL), invalid, "finished is NULL");
    OK(mc_queue_destroy(NULL));
    OK(mc_event_destroy(NULL));
    OK(mc_program_destroy(NULL));
    cr_assert_not_null(strstr(mc_last_error(), "mc_event_query"), "success keeps the message");
}

Test(queues, destroying_a_queue_finishes_its_work)
{
    store_slowly(second, program, word, 3);
    OK(mc_event_record(event, second));
    OK(mc_queue_destroy(second));
    second = NULL;
    cr_assert_eq(read_word(queue, word), 3);
    OK(mc_event_wait(event));
}

Test(queues, destroying_a_program_finishes_its_launches)
{
    store_slowly(second, program, word, 4);
    OK(mc_program_destroy(program));
    program = NULL;
    cr_assert_eq(read_word(queue, word), 4);
}

Test(queues, an_event_that_was_never_recorded_is_finished)
{
    bool finished = false;
    double seconds;
    OK(mc_event_query(event, &finished));
    cr_assert(finished);
    OK(mc_event_wait(event));
    OK(mc_queue_wait_event(queue, event));
    FAILS(mc_event_elapsed(event, event, &seconds), invalid, "never recorded");
}

Test(queues, an_event_is_finished_only_after_its_work)
{
    store_slowly(second, program, word, 5);
    OK(mc_event_record(event, second));
    for (bool finished = false; !finished; usleep(100))
        OK(mc_event_query(event, &finished));
    cr_assert_eq(read_word(queue, word), 5);

    store_slowly(second, program, word, 6);
    OK(mc_event_record(event, second));
    OK(mc_event_wait(event));
    cr_assert_eq(read_word(queue, word), 6);
}

Test(queues, a_wait_outlasts_a_new_record_and_the_event_itself)
{
    store_slowly(second, program, word, 7);
    OK(mc_event_record(event, second));
    OK(mc_queue_wait_event(queue, event));
    OK(mc_event_record(event, queue));
    OK(mc_event_destroy(event));
    event = NULL;
    cr_assert_eq(read_word(queue, word), 7);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

Test(queues, elapsed_time_lies_within_the_hosts)
{
    mc_event *end;
    double seconds;
    OK(mc_event_create(device, &end));
    double before = now();
    OK(mc_event_record(event, queue));
    store_slowly(queue, program, word, 1);
    OK(mc_event_record(end, queue));
    OK(mc_event_elapsed(event, end, &seconds));
    double on_host = now() - before;
    double least = program ? 1e-5 : 0;
    cr_assert(seconds >= least && seconds < 1.1 * on_host, "%g s of %g s", seconds, on_host);
    FAILS(mc_event_elapsed(event, NULL, &seconds), invalid, "end is NULL");
    FAILS(mc_event_elapsed(event, end, NULL), invalid, "seconds is NULL");
    OK(mc_event_destroy(end));
}

enum { THREADS = 4, ROUNDS = 50 };

/* Gives NULL if all went well. */
static void *use_shared_queue(void *own_word)
{
    mc_kernel *kernel;
    bool good = mc_program_kernel(program, "store", &kernel) == MC_OK;
    for (uint32_t round = 0; good && round < ROUNDS; round++) {
        uint32_t value = (uint32_t)(uintptr_t)own_word + round;
        uint32_t got;
        mc_queue *own = NULL;
        good = MC_LAUNCH(queue, kernel, 1, 1, own_word, value, 0) == MC_OK &&
               mc_event_record(event, queue) == MC_OK && mc_queue_create(device, &own) == MC_OK &&
               mc_queue_wait_event(own, event) == MC_OK &&
               mc_copy(queue, &got, own_word, sizeof got) == MC_OK && got == value;
        good &= mc_queue_destroy(own) == MC_OK;
    }
    return good ? NULL : own_word;
}

Test(queues, threads_share_a_queue_a_kernel_and_an_event)
{
    need(MC_CAN_BUILD);
    uint32_t *words = device_block(THREADS * sizeof *words);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, use_shared_queue, words + i), 0);
    for (int i = 0; i < THREADS; i++) {
        void *failed;
        pthread_join(threads[i], &failed);
        cr_expect_null(failed, "thread %d", i);
    }
}

enum { CHILD_WORKED, CHILD_REFUSED, CHILD_WRONG };

static int work_in_child(mc_kernel *kernel)
{
    alarm(20);
    uint32_t got = 0;
    void *block = NULL;
    bool worked = MC_LAUNCH(queue, kernel, 1, 1, word, 9, 0) == MC_OK &&
                  mc_memory_alloc(device, MC_MEMORY_DEVICE, 4, &block) == MC_OK &&
                  mc_copy(queue, block, word, 4) == MC_OK &&
                  mc_copy(queue, &got, block, 4) == MC_OK;
    mc_memory_free(device, block);
    mc_event_wait(event);
    mc_queue_destroy(queue);
    mc_program_destroy(program);
    if (worked) return got == 9 ? CHILD_WORKED : CHILD_WRONG;
    return *mc_last_error() ? CHILD_REFUSED : CHILD_WRONG;
}

Test(queues, a_forked_child_works_or_fails_and_leaves_the_parent_alone)
{
    mc_kernel *kernel = kernel_of(program, "store");
    store_slowly(queue, program, word, 8);
    OK(mc_event_record(event, queue));
    pid_t child = fork();
    if (child == 0) _exit(work_in_child(kernel));
    int ending;
    cr_assert_eq(waitpid(child, &ending, 0), child);
    cr_assert(WIFEXITED(ending), "the child ended with signal %d", WTERMSIG(ending));
    cr_assert_leq(WEXITSTATUS(ending), adapter_is("native_cpu") ? CHILD_WORKED : CHILD_REFUSED);
    cr_assert_eq(read_word(queue, word), 8);
}
