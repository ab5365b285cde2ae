#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "helpers.h"

#define BYTES (3 * MIB)

static mc_pool *pool;
static char *block;
static mc_ipc_handle handle;

/* The block's middle is never touched. */
static void share_block(void)
{
    OK(mc_pool_create_with(device, &(mc_pool_options){.shareable = true}, &pool));
    OK(mc_pool_alloc(pool, queue, BYTES, 0, (void **)&block));
    block[0] = block[BYTES - 1] = 'p';
    OK(mc_ipc_export(device, block, &handle));
}

static void end_sharing(void)
{
    OK(mc_free(queue, block));
    OK(mc_pool_destroy(pool));
}

SUITE(shareable);

Test(shareable, a_stale_handle_does_not_open_the_next_file_in_its_place)
{
    size_t descriptors = count_entries("/proc/self/fd");
    share_block();
    mc_ipc_handle stale = handle;
    end_sharing();
    void *opened;
    FAILS(mc_ipc_open(device, &stale, &opened, NULL), MC_ERROR_INVALID_ARGUMENT, "no live memory");
    share_block();
    FAILS(mc_ipc_open(device, &stale, &opened, NULL), MC_ERROR_INVALID_ARGUMENT, "no live memory");
    end_sharing();
    cr_assert_eq(count_entries("/proc/self/fd"), descriptors);
}

Test(shareable, a_child_has_the_contents_as_they_were_at_the_fork)
{
    int go[2], status;
    share_block();
    cr_assert_eq(pipe(go), 0);
    pid_t child = fork();
    if (child == 0) {
        char byte;
        bool same = read(go[0], &byte, 1) == 1 && block[0] == 'p' && block[BYTES - 1] == 'p';
        block[0] = 'c';
        _exit(!same);
    }
    block[0] = block[BYTES - 1] = 'q';
    cr_assert(write(go[1], "", 1) == 1 && waitpid(child, &status, 0) == child && status == 0);
    cr_assert_eq(block[0], 'q');
    end_sharing();
}

static bool write_both_copies(void)
{
    char *parents;
    block[0] = 'c';
    if (mc_ipc_open(device, &handle, (void **)&parents, NULL) != MC_OK) return false;
    parents[1] = 'i';
    return parents[0] == 'p' && block[1] == 0 && mc_ipc_close(device, parents) == MC_OK;
}

Test(shareable, a_child_reaches_its_parents_block_through_a_handle_only)
{
    share_block();
    cr_assert_eq(in_child(write_both_copies), 0);
    cr_assert(block[0] == 'p' && block[1] == 'i');
    end_sharing();
}

static bool overwrite(void)
{
    bool inherited = block[0] == 'p';
    memset(block, 'c', BYTES);
    return inherited;
}

Test(shareable, a_child_keeps_to_itself_when_no_copy_can_be_made)
{
    struct rlimit before;
    share_block();
    getrlimit(RLIMIT_NOFILE, &before);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, before.rlim_max});
    int status = in_child(overwrite);
    setrlimit(RLIMIT_NOFILE, &before);
    cr_assert(status == 0 && block[0] == 'p');
    end_sharing();
}
