#include "rank.h"

#include <limits.h>
#include <stdlib.h>

#include "error.h"

typedef struct {
    const char *local, *global;
} launcher;

/* Innermost first. A process that mpirun starts inside a Slurm job inherits Slurm's variables,
 * which describe the job's script or mpirun's daemon. */
static const launcher launchers[] = {
    {"LOCAL_RANK", "RANK"}, /* torchrun */
    {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_RANK"},
    {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_RANK"},
    {"MPI_LOCALRANKID", "PMI_RANK"}, /* Hydra: MPICH and Intel MPI */
    {"PALS_LOCAL_RANKID", "PALS_RANKID"},
    {"FLUX_TASK_LOCAL_ID", "FLUX_TASK_RANK"},
    {"SLURM_LOCALID", "SLURM_PROCID"},
};

static const launcher *find_launcher(void)
{
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
        const char *text = getenv(launchers[i].local);
        if (text && *text) return &launchers[i];
    }
    return NULL;
}

static bool read_number(const char *variable, int *rank)
{
    const char *text = getenv(variable);
    if (!text) return false;
    char *end;
    long long number = strtoll(text, &end, 10);
    if (end == text || *end || number < 0 || number > INT_MAX) return false;
    *rank = (int)number;
    return true;
}

mc_status rank_read_local(int *rank)
{
    const launcher *found = find_launcher();
    *rank = 0;
    if (!found || read_number(found->local, rank)) return MC_OK;
    return fail(MC_ERROR_INVALID_ARGUMENT, "%s=%s: a rank is a whole number from 0", found->local,
                getenv(found->local));
}

bool rank_read(int *rank)
{
    const launcher *found = find_launcher();
    return found && read_number(found->global, rank);
}
