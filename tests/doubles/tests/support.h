/* What the doubles' own tests start from. */
#ifndef DOUBLES_SUPPORT_H
#define DOUBLES_SUPPORT_H

#include <criterion/criterion.h>
#include <cuda.h>
#include <stdint.h>

#include "doubles/control.h"

#define MIB ((size_t)1 << 20)
#define POISON 0xa5a5a5a5U

#define GIVES(call, expected) \
    do { \
        int outcome = (int)(call); \
        if (outcome != (int)(expected)) cr_assert_fail("%s gave %d", #call, outcome); \
    } while (0)
#define OK(call) GIVES(call, 0)

#define KERNEL(...) "extern \"C\" __global__ void kernel" #__VA_ARGS__
#define SUITE(name) TestSuite(name, .init = open_device)

/* Device 0's primary context, which is current, and a non-blocking stream in it. */
extern CUcontext context;
extern CUstream stream;

void open_device(void);
CUcontext push_second_device(void);
CUstream new_stream(unsigned flags);
CUevent new_event(void);

CUdeviceptr zeroed_words(size_t count);
uint32_t *pinned_words(size_t count);

/* Copies on `stream` and waits. */
uint32_t read_word(CUdeviceptr address);

/* For the current context's device. */
CUfunction compile(const char *source);

/* Runs a kernel that takes one pointer on the legacy stream, and waits. */
CUresult run(CUfunction kernel, unsigned blocks, unsigned threads, const void *pointer);

#endif
