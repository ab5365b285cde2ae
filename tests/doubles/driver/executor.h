// The driver's side of the process that runs a context's kernels.
#pragma once

#include "common/protocol.h"
#include "driver/context.h"

// Starts the executor if need be, and waits for its reply.
Reply ask_executor(Context &context, const Request &request, int descriptor = -1);

// Does nothing unless the executor is running.
void tell_executor(const Context &context, const Request &request, int descriptor);

void stop_executor(Context &context);
