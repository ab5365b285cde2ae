/* This process's place in a parallel job, as its launcher gives it in the environment. */
#ifndef LOADER_RANK_H
#define LOADER_RANK_H

#include <mc/mc.h>

/* The rank among the job's processes on this machine; 0 under no launcher. Fails, with a cause,
 * if the launcher's variable is no number. */
mc_status rank_read_local(int *rank);

/* The rank in the whole job. False under no launcher, or one that does not say. */
bool rank_read(int *rank);

#endif
