/* The memory checker that the program runs under: AddressSanitizer, or Valgrind's Memcheck. Both
 * are found at run time, so that one build of the library serves with either and with none. */
#ifndef KIT_POOL_CHECKER_H
#define KIT_POOL_CHECKER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool checker_is_present(void);

/* Memory that a pool has taken, and that it gives up. */
void checker_forbid(uintptr_t start, size_t size);
void checker_allow(uintptr_t start, size_t size);

/* Blocks within forbidden memory. */
void checker_begin_block(uintptr_t start, size_t size);
void checker_resize_block(uintptr_t start, size_t old_size, size_t size);
void checker_end_block(uintptr_t start, size_t size);

/* Valgrind takes a switch between stacks that it was not told of for a huge call or return. Gives
 * its id for the stack. */
uintptr_t checker_begin_stack(uintptr_t start, size_t size);
void checker_end_stack(uintptr_t id);

#endif
