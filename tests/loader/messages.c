/* mc_last_error and MC_LOG. */
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "sandbox.h"

SUITE(messages);

Test(messages, a_long_log_arrives_whole_and_survives_successes)
{
    enum { LENGTH = 3 << 20 };
    static const char head[] = "mc_program_build(options=%s): the compiler said: ";
    static char log[LENGTH + 1];
    memset(log, '%', LENGTH);
    add_fake("good", "devices=c");
    mc_program *program;
    mc_device *device = default_device();

    errno = EDOM;
    mc_status status = mc_program_build(device, log, "%s", &program);
    cr_assert(errno == EDOM && status == MC_ERROR_BUILD);
    const char *message = mc_last_error();
    cr_assert_eq(mc_device_supports(default_device(), MC_CAN_BUILD), MC_OK);
    cr_assert_eq(mc_last_error(), message);
    cr_assert(strncmp(message, head, strlen(head)) == 0);
    cr_assert(strcmp(message + strlen(head), log) == 0);
}

Test(messages, the_last_error_may_be_an_argument_of_the_next_failure)
{
    add_fake("good", "devices=c");
    mc_program *program;
    mc_queue_wait(NULL);
    FAILS(mc_program_build(default_device(), "log", mc_last_error(), &program), MC_ERROR_BUILD,
          "(options=mc_queue_wait: queue is NULL): the compiler said: log");
}

static bool fails_with_its_message(void)
{
    return mc_event_wait(NULL) == MC_ERROR_INVALID_ARGUMENT &&
           strcmp(mc_last_error(), "mc_event_wait: event is NULL") == 0;
}

static pthread_key_t key;
static int good_rounds;

/* Runs before and after the loader has released the thread's messages. */
static void fail_in_destructor(void *value)
{
    bool kept = good_rounds > 0 || strstr(mc_last_error(), "mc_pool_trim");
    if (kept && fails_with_its_message() && ++good_rounds < 2) pthread_setspecific(key, value);
}

static void *fail_and_end(void *started_clean)
{
    *(bool *)started_clean = !*mc_last_error();
    mc_pool_trim(NULL, 0);
    pthread_setspecific(key, &key);
    return NULL;
}

Test(messages, belong_to_their_thread_and_work_in_its_destructors)
{
    pthread_t thread;
    bool started_clean = false;
    mc_queue_wait(NULL);
    cr_assert_eq(pthread_key_create(&key, fail_in_destructor), 0);
    cr_assert_eq(pthread_create(&thread, NULL, fail_and_end, &started_clean), 0);
    pthread_join(thread, NULL);
    cr_assert(started_clean);
    cr_assert_eq(good_rounds, 2);
    cr_assert_str_eq(mc_last_error(), "mc_queue_wait: queue is NULL");
}

static void call_during_exit(void)
{
    _exit(!(fails_with_its_message() && strcmp(device_names(), "good:0") == 0));
}

static bool exit_with_handler(const void *unused)
{
    (void)unused;
    atexit(call_during_exit);
    exit(EXIT_FAILURE);
}

Test(messages, the_first_call_may_come_from_an_exit_handler)
{
    add_fake("good", "devices=c");
    in_child(exit_with_handler, NULL);
}

static bool discover_and_fail(const void *log_path)
{
    return freopen(log_path, "w", stderr) && *device_names() && fails_with_its_message() &&
           fflush(stderr) == 0;
}

static const char *log_at(const char *level)
{
    const char *path = text_of("%s/log", scratch);
    if (level) setenv("MC_LOG", level, 1);
    in_child(discover_and_fail, path);
    return file_text(path);
}

Test(messages, the_log_is_silent_until_asked_for)
{
    add_fake("good", "devices=c");
    add_fake("bad", "fail");
    cr_assert_str_empty(log_at(NULL));
    cr_assert_str_empty(log_at(""));
    cr_assert_str_empty(log_at("off"));
    cr_assert_str_empty(log_at("0"));

    const char *errors = log_at("error");
    CONTAINS(errors, "mc-runtime: error: mc_event_wait: event is NULL\n");
    CONTAINS(errors, "the driver is on fire");
    cr_assert_null(strstr(errors, "is loaded"));
    const char *information = log_at(" INFO ");
    CONTAINS(information, "libmc_adapter_good.so.0 is loaded");
    cr_assert_null(strstr(information, "searching"));
    const char *details = log_at("3");
    CONTAINS(details, "searching");
    const char *complaint = log_at("loud");
    CONTAINS(complaint, "\"loud\" is not off, error, info or debug");
}
