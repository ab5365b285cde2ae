/* Finds the files that are named like adapters, and opens none.
 *
 * A list is kept in the default order of adapters: this project's own, then the others by name.
 * Files of one name stay in the order in which they were added. */
#ifndef LOADER_SEARCH_H
#define LOADER_SEARCH_H

#include "adapter.h"
#include "words.h"

/* Adds the file that MC_ADAPTERS names by `path`. */
mc_status search_path(adapter **list, word path, file_id *file);

/* Adds those in MC_ADAPTER_PATH, then those beside the loader. */
mc_status search_directories(adapter **list);

/* Whether this project has an adapter of that name, installed here or not. */
bool is_own_adapter(word name);

/* Adds the names in the list to the thread's cause. */
void add_names_to_cause(const adapter *list);

#endif
