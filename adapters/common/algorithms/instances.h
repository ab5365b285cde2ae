/* The programs that have been built from recipes. They live as long as the process. */
#ifndef KIT_ALGORITHMS_INSTANCES_H
#define KIT_ALGORITHMS_INSTANCES_H

#include "algorithms/recipe.h"

/* Finds the recipe's program for the device, or builds it. A failure is not remembered. */
mc_status kit_instance(mc_device *device, const kit_recipe *recipe, mc_program **program);

#endif
