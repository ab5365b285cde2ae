#include "paths.h"

#include <stdlib.h>
#include <strings.h>

const char *const cpu_path_names[] = {"portable", "avx2", "avx512"};

cpu_path cpu_chosen_path;

/* Every processor that has these has the rest of its level too. */
static cpu_path widest_path(void)
{
#if defined(__x86_64__)
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        return CPU_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
        __builtin_cpu_supports("fma"))
        return CPU_AVX2;
#endif
    return CPU_PORTABLE;
}

static mc_status widest_allowed(cpu_path *allowed)
{
    const char *text = getenv("MC_CPU_VECTORS");
    if (!text || !*text) text = cpu_path_names[CPU_AVX512];
    for (*allowed = CPU_PORTABLE; *allowed <= CPU_AVX512; ++*allowed)
        if (strcasecmp(text, cpu_path_names[*allowed]) == 0) return MC_OK;
    return kit_fail(MC_ERROR_INVALID_ARGUMENT,
                    "MC_CPU_VECTORS is \"%s\", not avx512, avx2 or portable", text);
}

mc_status cpu_path_choose(void)
{
    cpu_path allowed, widest = widest_path();
    KIT_TRY(widest_allowed(&allowed));
    cpu_chosen_path = allowed < widest ? allowed : widest;
    kit_log(MC_LOG_INFO, "the algorithms use the %s path", cpu_path_names[cpu_chosen_path]);
    return MC_OK;
}
