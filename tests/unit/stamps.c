/* If a stamp came round again, an old slot would regain its privilege just as another thread, which
 * saw that it had none, frees it. Both of two frees could then succeed. */
#include <criterion/criterion.h>

#include "pool/thread.h"

enum { THREADS = 100, STAMPS = 2 * THREADS };

static void *note_two_stamps(void *data)
{
    uintptr_t *stamps = data;
    cr_assert(thread_attach());
    stamps[0] = this_thread->stamp;
    thread_renew_stamp();
    stamps[1] = this_thread->stamp;
    cr_assert(thread_of(stamps[0]) == this_thread && thread_of(stamps[1]) == this_thread);
    return NULL;
}

Test(stamps, none_is_given_out_twice)
{
    uintptr_t stamps[STAMPS];
    cr_assert_eq(threads_start(), MC_OK);
    for (size_t i = 0; i < STAMPS; i += 2) {
        pthread_t thread;
        cr_assert_eq(pthread_create(&thread, NULL, note_two_stamps, &stamps[i]), 0);
        pthread_join(thread, NULL);
    }
    for (size_t i = 0; i < STAMPS; i++)
        for (size_t j = 0; j < i; j++)
            if (stamps[i] == stamps[j]) cr_assert_fail("stamps %zu and %zu are the same", j, i);
}
