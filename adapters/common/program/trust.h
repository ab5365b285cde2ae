/* Whether another user could have chosen what a path holds. The cache holds code that we run. */
#ifndef KIT_PROGRAM_TRUST_H
#define KIT_PROGRAM_TRUST_H

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

/* It belongs to this user or to root, and nobody else may write to it. */
bool kit_is_private(const struct stat *status);

/* Whether the folder is private, and no other user can redirect any step of the way to it. With
 * `create`, makes the folders that are missing. */
bool kit_reach_private_folder(const char *path, bool create);

#endif
