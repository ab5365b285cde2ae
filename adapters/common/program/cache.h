/* The disk cache of compiled programs. It is only ever a short cut: whatever goes wrong in it is
 * logged and counts as a miss. */
#ifndef KIT_PROGRAM_CACHE_H
#define KIT_PROGRAM_CACHE_H

#include "program/buffer.h"
#include "program/turn.h"

#define KIT_CACHE_MAX_BYTES ((uint64_t)256 << 20)
#define KIT_CACHE_MAX_FILES 4096

/* Gives exactly the bytes that were stored under exactly this key, or false. */
bool kit_cache_load(const kit_buffer *key, mc_binary *binary);

/* After a miss: take the turn, try to load again, else compile and store, and end the turn. Of many
 * processes that want one program, only the first then compiles it. */
kit_turn kit_cache_take_turn(const kit_buffer *key);

/* Past either limit, the entries that were used longest ago make room. */
void kit_cache_store(const kit_buffer *key, const mc_binary *binary);

#endif
