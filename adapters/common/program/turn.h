/* Turns at a numbered job, among all threads and processes that name the same folder. */
#ifndef KIT_PROGRAM_TURN_H
#define KIT_PROGRAM_TURN_H

#include "kit.h"

/* After this long, whoever has the turn is taken to be stopped, as by a debugger. */
#define KIT_TURN_PATIENCE_SECONDS 60

typedef struct {
    int file; /* negative if the turn was not had */
} kit_turn;

#define KIT_NO_TURN ((kit_turn){-1})

/* Waits for the turn. Goes without it if the folder is read-only or has no locks, or when patience
 * runs out. A process that dies gives up its turns. */
kit_turn kit_turn_take(const char *folder, uint64_t number);
void kit_turn_end(kit_turn turn);

#endif
