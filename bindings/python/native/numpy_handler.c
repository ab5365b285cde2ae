/* NumPy's data handler, over a private pool of the native CPU. Nothing here needs the GIL, so
 * arrays may be freed on any thread and at any stage of shutdown. */
#include "binding.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

/* The sizes between which glibc, and so NumPy's own handler, starts to give untouched pages. */
#define MAY_BE_LAZY (128 * KIB)
#define ALWAYS_LAZY (32 * MIB)

#define FREED_BETWEEN_CHECKS (32 * MIB)

/* Set once, under the GIL, before the first array. */
static mc_device *device;
static mc_pool *pool;
static mc_queue *queue;

/* These order nothing, and an update of `freed` that is lost only delays a check. */
static _Atomic size_t keep_bytes = 256 * MIB, freed;

static uint64_t figure(mc_pool_key key)
{
    uint64_t value = 0;
    mc_pool_get(pool, key, &value);
    return value;
}

/* Temporaries are about as large as the arrays they come from, so that much idle memory stays. */
static void note_freed(size_t size)
{
    size += atomic_load_explicit(&freed, memory_order_relaxed);
    atomic_store_explicit(&freed, size < FREED_BETWEEN_CHECKS ? size : 0, memory_order_relaxed);
    if (size < FREED_BETWEEN_CHECKS || figure(MC_POOL_RESERVED_BYTES) <= keep_bytes) return;
    mc_pool_trim(pool, 2 * figure(MC_POOL_LIVE_BYTES) + keep_bytes);
}

/* A pool promises no more than the machine has, while programs count on the system to overcommit
 * for arrays that they barely touch. Those are mapped, unless the user has set a limit. */
static bool may_overcommit(void)
{
    return figure(MC_POOL_LIMIT_BYTES) == UINT64_MAX;
}

/* Such an array lies this far into its mapping, which begins with its length. No pool's block has
 * that alignment, so the address tells them apart. */
#define MAPPING_HEADER 64

static size_t *mapping_of(void *block)
{
    return (uintptr_t)block % 256 ? (size_t *)((char *)block - MAPPING_HEADER) : NULL;
}

/* Resizes a mapping, or makes one of zeros. */
static void *map(size_t *mapping, size_t size)
{
    size_t length = size + MAPPING_HEADER;
    if (length < size || (!mapping && !may_overcommit())) return NULL;
    mapping = mapping
                  ? mremap(mapping, *mapping, length, MREMAP_MAYMOVE)
                  : mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) return NULL;
    *mapping = length;
    return (char *)mapping + MAPPING_HEADER;
}

static void *from_pool(size_t size, size_t alignment)
{
    void *block;
    mc_pool_alloc(pool, queue, size ? size : 1, alignment, &block);
    return block;
}

static void *allocate(UNUSED void *context, size_t size)
{
    void *block = from_pool(size, 0);
    return block ? block : map(NULL, size);
}

static bool is_resident(void *page)
{
    unsigned char state;
    return mincore(page, 1, &state) == 0 && state & 1;
}

/* Writing is faster than faulting for pages that are there already. Others stay untouched. */
static void *zeroed_pages(size_t size)
{
    size_t page = (size_t)getpagesize(), pages = size / page + (size % page != 0);
    char *block = size <= SIZE_MAX - page ? from_pool(pages * page, page) : NULL;
    if (!block) return NULL;
    bool warm = size < ALWAYS_LAZY && is_resident(block + pages / 2 * page);
    if (warm || madvise(block, pages * page, MADV_DONTNEED) != 0) memset(block, 0, size);
    return block;
}

static void *allocate_zeroed(UNUSED void *context, size_t count, size_t item_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size)) return NULL;
    void *block = size < MAY_BE_LAZY ? from_pool(size, 0) : zeroed_pages(size);
    if (!block) return map(NULL, size);
    return size < MAY_BE_LAZY ? memset(block, 0, size) : block;
}

static void release(UNUSED void *context, void *block, size_t size)
{
    size_t *mapping = mapping_of(block);
    if (mapping) {
        munmap(mapping, *mapping);
        return;
    }
    mc_free(queue, block);
    note_freed(size);
}

static void *resize(UNUSED void *context, void *block, size_t size)
{
    size_t before;
    if (!size) size = 1;
    if (mapping_of(block)) return map(mapping_of(block), size);
    if (mc_usable_size(device, block, &before) != MC_OK) return NULL;
    void *resized = block;
    mc_status status = mc_pool_realloc(pool, queue, size, 0, &resized);
    if (status != MC_OK) {
        if (status != MC_ERROR_OUT_OF_MEMORY || !(resized = map(NULL, size))) return NULL;
        if (block) memcpy(resized, block, before < size ? before : size);
        mc_free(queue, block);
    }
    note_freed(resized != block ? before : before > size ? before - size : 0);
    return resized;
}

/* PyDataMem_Handler, version 1. Spelling it out lets the module build without NumPy. */
static struct {
    char name[127];
    uint8_t version;
    void *context;
    void *(*malloc)(void *context, size_t size);
    void *(*calloc)(void *context, size_t count, size_t item_size);
    void *(*realloc)(void *context, void *block, size_t size);
    void (*free)(void *context, void *block, size_t size);
} handler = {"mc_runtime", 1, NULL, allocate, allocate_zeroed, resize, release};

/* For the leaks layer, once the interpreter has ended. With no array left, no thread is in here. */
static void close_if_unused(void)
{
    if (figure(MC_POOL_LIVE_BLOCKS) || mc_pool_destroy(pool) != MC_OK) return;
    mc_queue_destroy(queue);
    pool = NULL;
    queue = NULL;
}

static mc_status open_pool(void)
{
    if (!queue) TRY(mc_queue_create(device, &queue));
    TRY(mc_pool_create(device, MC_MEMORY_DEVICE, &pool));
    Py_AtExit(close_if_unused);
    return MC_OK;
}

static PyObject *numpy_pool(UNUSED PyObject *module, PyObject *arguments)
{
    Py_ssize_t keep;
    if (!PyArg_ParseTuple(arguments, "O&n", to_address, &device, &keep)) return NULL;
    mc_status status = pool ? MC_OK : open_pool();
    if (status != MC_OK) return raise_status(status);
    if (keep >= 0) keep_bytes = (size_t)keep;
    return PyLong_FromVoidPtr(pool);
}

static PyObject *set_numpy_handler(UNUSED PyObject *module, PyObject *arguments)
{
    enum { SET_HANDLER = 304 }; /* PyDataMem_SetHandler's place in the table, since NumPy 1.22 */
    PyObject *api;
    int enabled;
    if (!PyArg_ParseTuple(arguments, "Op", &api, &enabled)) return NULL;
    PyObject *(**table)(PyObject *) = PyCapsule_GetPointer(api, NULL);
    if (!table) return NULL;
    PyObject *capsule = enabled ? PyCapsule_New(&handler, "mem_handler", NULL) : NULL;
    if (enabled && !capsule) return NULL;
    PyObject *earlier = table[SET_HANDLER](capsule);
    Py_XDECREF(capsule);
    return earlier;
}

PyMethodDef numpy_functions[] = {{"numpy_pool", numpy_pool, METH_VARARGS, NULL},
                                 {"set_numpy_handler", set_numpy_handler, METH_VARARGS, NULL},
                                 {0}};
