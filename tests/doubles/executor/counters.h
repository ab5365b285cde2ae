// Measures a launch.
#pragma once

#include "control.h"

enum class Access { atomic, volatile_access, plain };

extern mc_doubles_counters counters;

void start_counting(uint64_t threads);

// Notes the running lane's access to global memory by the instruction at `code`.
void count_line(Access access, const void *code, const void *address);

void count_step();

mc_doubles_counters finish_counting();
