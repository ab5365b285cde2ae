/* Building ahead of time: a target for each of the algorithms' vector paths. */
#include <stdio.h>
#include <string.h>

#include "algorithms/paths.h"
#include "compiler.h"
#include "launch.h"
#include "program/buffer.h"
#include "slots.h"

#ifdef __x86_64__
#define ALL_TARGETS "portable avx2 avx512"
static const char *const flags[] = {"-march=x86-64", "-march=x86-64-v3", "-march=x86-64-v4"};
#else
#define ALL_TARGETS "portable"
static const char *const flags[] = {"-march=armv8-a"};
#endif

mc_status cpu_targets_describe(mc_targets *targets)
{
    *targets = (mc_targets){ALL_TARGETS, MC_DEVICE_CPU, CPU_MAX_GROUP_SIZE};
    return cpu_compiler_find();
}

mc_status cpu_target_compile(const char *target, const mc_unit *unit, mc_binary *binary)
{
    for (size_t path = 0; path < KIT_COUNT(flags); path++)
        if (strcmp(target, cpu_path_names[path]) == 0)
            return cpu_compile_with(flags[path], unit, binary);
    return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the native CPU's targets are: " ALL_TARGETS);
}

mc_status cpu_context_target(CPU_UNUSED mc_context *context, size_t rank, mc_target_name *target)
{
    snprintf(target->text, sizeof target->text, "%s",
             rank <= cpu_chosen_path ? cpu_path_names[cpu_chosen_path - rank] : "");
    return MC_OK;
}
