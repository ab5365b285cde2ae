/* Errors and the library's version. */
#ifndef MC_API_STATUS_H
#define MC_API_STATUS_H

#include "types.h"

/* This thread's last failure: the call, its values and the cause. Empty before the first failure.
 * The text is valid until the thread's next failure; a call that succeeds leaves it alone. */
MC_API const char *mc_last_error(void);

/* The enumerator's name, such as "MC_ERROR_BUILD". Never NULL. */
MC_API const char *mc_status_name(mc_status status);

/* The loader's version, as "major.minor.patch". */
MC_API const char *mc_version(void);

#endif
