/* The SVG: live and reserved memory above a map of addresses, on one axis of time. */
#ifndef MC_REPLAY_PICTURE_H
#define MC_REPLAY_PICTURE_H

#include "../report.h"

/* The slices that the replay must be made in. */
uint32_t picture_slice_count(const trace *recorded);

/* False with errno set. */
bool picture_save(const report *found, const char *path);

#endif
