/* Host allocations. They end up with AddressSanitizer where that is linked. */
#include <errno.h>
#include <stdatomic.h>
#include <stddef.h>

#include "inject.h"

#define UNDERNEATH(type, name, parameters) \
    type __libc_##name parameters; \
    __attribute__((weak, visibility("default"))) type __interceptor_##name parameters;
UNDERNEATH(void *, malloc, (size_t))
UNDERNEATH(void *, calloc, (size_t, size_t))
UNDERNEATH(void *, realloc, (void *, size_t))
UNDERNEATH(void *, memalign, (size_t, size_t))
UNDERNEATH(void, free, (void *))
#define REAL(name) (__interceptor_##name ? __interceptor_##name : __libc_##name)

enum { BUCKET_BITS = 14, BUCKET_SIZE = 8 };

/* The library's live blocks. Any thread may free one; the atomics order nothing. */
static void *_Atomic known[1 << BUCKET_BITS][BUCKET_SIZE];

static bool swap_known(const void *block, void *from, void *to)
{
    void *_Atomic *bucket = known[(uintptr_t)block * 0x9e3779b97f4a7c15 >> (64 - BUCKET_BITS)];
    for (size_t i = 0; i < BUCKET_SIZE; i++)
        if (bucket[i] == from && atomic_compare_exchange_strong(&bucket[i], &(void *){from}, to))
            return true;
    return false;
}

static void *remember(bool of_library, void *block)
{
    if (of_library && block && swap_known(block, NULL, block)) inject_count(HOST_BLOCKS, 1);
    return block;
}

static void forget(void *block)
{
    if (block && swap_known(block, block, NULL)) inject_count(HOST_BLOCKS, -1);
}

static bool is_refused(bool of_library, const char *function)
{
    if (!of_library || !inject_is_due(ONE_ALLOCATION, function)) return false;
    errno = ENOMEM;
    return true;
}

INTERPOSED void *malloc(size_t size)
{
    bool ours = CALLED_BY_LIBRARY();
    return is_refused(ours, __func__) ? NULL : remember(ours, REAL(malloc)(size));
}

INTERPOSED void *calloc(size_t count, size_t size)
{
    bool ours = CALLED_BY_LIBRARY();
    return is_refused(ours, __func__) ? NULL : remember(ours, REAL(calloc)(count, size));
}

INTERPOSED void *aligned_alloc(size_t alignment, size_t size)
{
    bool ours = CALLED_BY_LIBRARY();
    return is_refused(ours, __func__) ? NULL : remember(ours, REAL(memalign)(alignment, size));
}

INTERPOSED void *realloc(void *block, size_t size)
{
    bool ours = CALLED_BY_LIBRARY();
    if (is_refused(ours, __func__)) return NULL;
    forget(block);
    return remember(ours, REAL(realloc)(block, size));
}

INTERPOSED void free(void *block)
{
    forget(block);
    REAL(free)(block);
}
