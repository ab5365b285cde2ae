/* What the OpenCL tests share. One program serves most of them, since a build is slow. */
#ifndef OPENCL_TESTS_COMMON_H
#define OPENCL_TESTS_COMMON_H

#include <string.h>

#include "fixture.h"
#include "interposer.h"

#define CL(call) cr_assert_eq(call, CL_SUCCESS)

static inline mc_kernel *build_add(void)
{
    return kernel_of(build(SOURCE(MC_KERNEL void add(MC_GLOBAL uint32_t * sum, uint32_t amount) {
                               if (sum) mc_atomic_add(sum, amount);
                           }),
                           NULL),
                     "add");
}

static inline uint32_t word_at(const void *address)
{
    uint32_t word;
    download(&word, address, sizeof word);
    return word;
}

#endif
