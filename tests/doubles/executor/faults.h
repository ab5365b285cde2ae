// How the executor answers, and how it ends.
#pragma once

#include "common/protocol.h"

void send_reply(const Reply &reply);

// Answers the running launch with an error, and exits.
[[noreturn]] __attribute__((format(printf, 2, 3))) void fault(CUresult result, const char *format,
                                                              ...);

// Turns crashes and endless kernels into faults, and ends this process with its parent.
void start_watching(pid_t parent);

// Starts the time limit anew.
void note_request();
