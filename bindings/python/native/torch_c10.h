/* What the hooks need of PyTorch's C++ library. */
#ifndef BINDING_TORCH_C10_H
#define BINDING_TORCH_C10_H

#include "binding.h"

/* Throws c10::OutOfMemoryError, or for any other status c10::Error. PyTorch takes whatever its
 * hooks return, so a failure has to be an exception. */
_Noreturn void torch_throw(mc_status status, const char *cause);

/* Whether this is the thread's current stream on the device, and one that PyTorch itself made. */
bool torch_owns_current(int ordinal, void *handle);

#endif
