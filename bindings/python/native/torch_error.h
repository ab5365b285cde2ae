/* PyTorch takes whatever its hooks return, so a failure has to be one of its C++ exceptions. */
#ifndef BINDING_TORCH_ERROR_H
#define BINDING_TORCH_ERROR_H

#include "binding.h"

/* Throws c10::OutOfMemoryError, or for any other status c10::Error. */
_Noreturn void torch_throw(mc_status status, const char *cause);

#endif
