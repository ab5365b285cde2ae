/* cuda_<name> fills the back-end slot <name>. mc/backend.h has the contracts. */
#ifndef CUDA_SLOTS_H
#define CUDA_SLOTS_H

#include <mc/adapter.h>

#define CUDA_SKIP_CALL(...)
#define CUDA_DECLARE_SLOT(name, parameters) mc_status cuda_##name parameters;
MC_SLOTS(CUDA_SKIP_CALL, CUDA_DECLARE_SLOT)

#endif
