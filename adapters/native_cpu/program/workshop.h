/* A private temporary folder, and programs run with it. */
#ifndef CPU_WORKSHOP_H
#define CPU_WORKSHOP_H

#include <limits.h>

#include "kit.h"

typedef struct {
    char folder[PATH_MAX - NAME_MAX - 1];
} cpu_workshop;

/* Takes the first of the usual places that is writable. Nothing is run from it. */
mc_status cpu_workshop_open(cpu_workshop *workshop);

/* Removes the folder and all in it. */
void cpu_workshop_close(const cpu_workshop *workshop);

/* Gives `path`, filled in. */
char *cpu_workshop_path(const cpu_workshop *workshop, const char *name, char path[PATH_MAX]);

/* Runs a program from PATH, with no shell, and waits for it. Its output and errors go to the file
 * `log_name`. `failed` is false also when its exit status was lost, as it is where SIGCHLD is
 * ignored, so check what it made. MC_ERROR_UNSUPPORTED if there is no such program. */
mc_status cpu_workshop_run(const cpu_workshop *workshop, const char *const *arguments,
                           const char *log_name, bool *failed);

/* The contents come from malloc and are followed by a zero byte. A missing file is empty. */
mc_status cpu_workshop_read(const cpu_workshop *workshop, const char *name, mc_binary *contents);

#endif
