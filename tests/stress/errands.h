/* Short jobs that together use the whole API, for any number of threads at once. Each checks its
 * results, and ends whatever it begins. */
#ifndef ERRANDS_H
#define ERRANDS_H

#include "stress.h"

/* Makes what the errands share: a queue, a heap, a program, and blocks that pass between threads.
 */
void errands_start(void);

/* Runs `count` errands, chosen by `seed`, on a queue of their own. */
void errands_run(uint64_t seed, size_t count);

/* Builds, runs and destroys a program. Each `variant` is another, which is compiled once. */
void errands_build(unsigned variant);

/* Waits until no errand is loading a program, and has later ones leave that out. */
void errands_load_no_more(void);

/* Checks that nothing is left. No errand may be running. */
void errands_stop(void);

#endif
