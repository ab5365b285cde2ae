/* Limits that no other suite reaches. docs/limits.md has them all. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "fixture.h"

SUITE(limits);

Test(limits, a_source_of_2_gib_is_refused)
{
    /* One small file, mapped again and again, is a long text that takes no memory. */
    const size_t piece = 4 * MIB, size = 2 * GIB;
    char *text = mmap(NULL, size + piece, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int file = memfd_create("spaces", MFD_CLOEXEC);
    cr_assert(text != MAP_FAILED && ftruncate(file, (off_t)piece) == 0);
    for (size_t at = 0; at < size; at += piece)
        cr_assert_eq(
            mmap(text + at, piece, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0),
            text + at);
    memset(text, ' ', piece);
    mc_program *program;
    FAILS(mc_program_build(device, text, NULL, &program), MC_ERROR_BUILD, "under 2 GiB");
    munmap(text, size + piece);
    close(file);
}

Test(limits, a_compiler_of_too_many_words_is_refused)
{
    setenv("CC", "cc a b c d e f g h i j k l m n o p q r s t u v w x y z 1 2 3 4 5 6", 1);
    FAILS(mc_device_supports(device, MC_CAN_BUILD), MC_ERROR_UNSUPPORTED, "more than 32 words");
}

Test(limits, an_option_too_long_for_the_system_is_refused)
{
    char *option;
    mc_program *program;
    cr_assert_gt(asprintf(&option, "-I%0*d", 8 << 20, 0), 0);
    cr_assert_neq(mc_program_build(device, "", option, &program), MC_OK);
    cr_assert(strstr(mc_last_error(), "too long"));
    free(option);
}

Test(limits, ipc_mappings_end_with_the_descriptors_and_come_back)
{
    enum { DESCRIPTORS = 64 };
    mc_pool *pool;
    mc_ipc_handle handle;
    void *block, *opened[DESCRIPTORS];
    OK(mc_pool_create_with(device, &(mc_pool_options){.shareable = true}, &pool));
    OK(mc_pool_alloc(pool, queue, KIB, 0, &block));
    OK(mc_ipc_export(device, block, &handle));
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){DESCRIPTORS, DESCRIPTORS}), 0);
    size_t count = 0;
    while (count < DESCRIPTORS && mc_ipc_open(device, &handle, &opened[count], NULL) == MC_OK)
        count++;
    cr_assert(count > 0 && strstr(mc_last_error(), "open files"), "%s", mc_last_error());
    OK(mc_ipc_close(device, opened[0]));
    OK(mc_ipc_open(device, &handle, &opened[0], NULL));
    while (count)
        OK(mc_ipc_close(device, opened[--count]));
    OK(mc_free(queue, block));
    OK(mc_pool_destroy(pool));
}

Test(limits, too_many_channels_are_refused)
{
    const mc_bins channels[MC_MAX_CHANNELS + 1] = {0};
    FAILS(mc_histogram(queue, MC_U8, device_block(KIB), 1, channels, MC_MAX_CHANNELS + 1),
          MC_ERROR_INVALID_ARGUMENT, "1 to 16 channels");
}
