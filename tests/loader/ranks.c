/* mc_device_for_rank. */
#include "sandbox.h"

SUITE(ranks);

static const char *name_for(int rank)
{
    mc_device *device;
    cr_assert_eq(mc_device_for_rank(rank, &device), MC_OK, "%s", mc_last_error());
    return mc_device_name(device);
}

Test(ranks, go_round_the_best_kind_of_device)
{
    add_workstation();
    for (int rank = 0; rank < 5; rank++)
        cr_assert_str_eq(name_for(rank), text_of("cuda:%d", rank % 2));
}

Test(ranks, follow_the_selection_and_skip_other_kinds)
{
    add_fake("cuda", "devices=gg");
    add_fake("opencl", "devices=gcgg");
    setenv("MC_ADAPTERS", "opencl:3,1;cuda;opencl:0", 1);
    cr_assert_str_eq(name_for(0), "opencl:3");
    cr_assert_str_eq(name_for(1), "opencl:0");
    cr_assert_str_eq(name_for(2), "opencl:3");
}

Test(ranks, the_innermost_launcher_gives_the_rank)
{
    static const char *const outermost_first[] = {
        "SLURM_LOCALID",   "FLUX_TASK_LOCAL_ID",        "PALS_LOCAL_RANKID",
        "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_RANK",
        "LOCAL_RANK"};
    enum { COUNT = sizeof outermost_first / sizeof *outermost_first };
    add_fake("cuda", "devices=gggggggg");
    for (int i = 0; i < COUNT; i++)
        setenv(outermost_first[i], "", 1);
    cr_assert_str_eq(name_for(MC_LOCAL_RANK), "cuda:0");
    for (int i = 0; i < COUNT; i++) {
        setenv(outermost_first[i], text_of("%d", i + 1), 1);
        cr_assert_str_eq(name_for(MC_LOCAL_RANK), text_of("cuda:%d", i + 1));
    }
}

Test(ranks, a_bad_rank_is_refused_by_name)
{
    static const char *const bad[] = {"one", "-1", "1.0", "99999999999999999999"};
    add_workstation();
    mc_device *device = default_device();
    FAILS(mc_device_for_rank(-2, &device), MC_ERROR_INVALID_ARGUMENT, "local_rank=-2");
    cr_assert_null(device);
    FAILS(mc_device_for_rank(0, NULL), MC_ERROR_INVALID_ARGUMENT, "device is NULL");
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        setenv("LOCAL_RANK", bad[i], 1);
        FAILS(mc_device_for_rank(MC_LOCAL_RANK, &device), MC_ERROR_INVALID_ARGUMENT,
              text_of("LOCAL_RANK=%s", bad[i]));
    }
}
