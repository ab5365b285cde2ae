/* For an adapter that moves selected items itself. */
#ifndef KIT_ALGORITHMS_SELECT_H
#define KIT_ALGORITHMS_SELECT_H

#include "algorithms/jobs.h"
#include "algorithms/work.h"

/* Queues the predicates or the equality of a selection, and gives their answers as flags in
 * scratch: `n` for the first part, then for three parts `n` for the second. NULL if the shape is a
 * GPU's. */
mc_status kit_select_flags(kit_work *work, const kit_select_job *job, uint8_t **flags);

#endif
