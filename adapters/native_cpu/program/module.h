/* A module is a shared library, loaded from memory. */
#ifndef CPU_MODULE_H
#define CPU_MODULE_H

#include "interface.h"
#include "kit.h"

struct mc_function {
    mc_cpu_entry *entry;
    const mc_cpu_summary *program;
    mc_function *next; /* in its module */
};

/* False for other kinds of file, and for a library that was cut short. */
bool cpu_is_whole_library(const mc_binary *binary);

#endif
