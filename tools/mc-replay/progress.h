/* One line on stderr, if that is a terminal, once the program has run for half a second. */
#ifndef MC_REPLAY_PROGRESS_H
#define MC_REPLAY_PROGRESS_H

#include <stdint.h>

/* Without a total, `done` is shown as bytes. */
void progress_start(const char *stage, uint64_t total);
void progress_show(uint64_t done);

/* Wipes the line. */
void progress_end(void);

double seconds_now(void);

#endif
