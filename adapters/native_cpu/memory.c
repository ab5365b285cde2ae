#include "memory.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/mempolicy.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "fault.h"
#include "machine.h"
#include "sharing.h"
#include "slots.h"

#define MAX_NODES 1024
#define USABLE (PROT_READ | PROT_WRITE)
#define PRIVATE (MAP_PRIVATE | MAP_ANONYMOUS)
#define RESERVED_HUGE_PAGES (MAP_HUGETLB | 21 << MAP_HUGE_SHIFT)

static _Atomic uint64_t held; /* at most the capacity; orders nothing */

uint64_t cpu_memory_capacity(void)
{
    static _Atomic uint64_t capacity; /* set once; orders nothing */
    uint64_t unknown = 0;
    if (!capacity) atomic_compare_exchange_strong(&capacity, &unknown, cpu_machine_total_bytes());
    return capacity;
}

mc_status cpu_fail_errno(const char *action)
{
    int error = errno;
    bool exhausted =
        error == ENOMEM || error == EAGAIN || error == ENOSPC || error == EMFILE || error == ENFILE;
    return kit_fail(exhausted ? MC_ERROR_OUT_OF_MEMORY : MC_ERROR_DEVICE, "cannot %s: %s", action,
                    strerror(error));
}

static mc_status charge(size_t size)
{
    KIT_TRY(cpu_require_working());
    uint64_t capacity = cpu_memory_capacity(), before = atomic_load(&held);
    while (size <= capacity - before)
        if (atomic_compare_exchange_weak(&held, &before, before + size)) return MC_OK;
    return kit_fail(MC_ERROR_OUT_OF_MEMORY,
                    "%zu bytes are more than the machine can hold: this process may use %" PRIu64
                    ", and the device has handed out %" PRIu64,
                    size, capacity, before);
}

static void refund(size_t size)
{
    atomic_fetch_sub(&held, size);
}

mc_status cpu_context_free_bytes(CPU_UNUSED mc_context *context, uint64_t *bytes)
{
    /* The system does not count memory that was handed out but not touched yet. */
    uint64_t unclaimed = cpu_memory_capacity() - atomic_load(&held);
    uint64_t available = cpu_machine_free_bytes();
    *bytes = available < unclaimed ? available : unclaimed;
    return MC_OK;
}

/* A size that would wrap stays as it is, for charge() to refuse. */
static size_t whole_pages(const mc_memory_spec *spec, size_t size)
{
    size_t page = spec->huge_pages ? CPU_HUGE_PAGE_BYTES : (size_t)getpagesize();
    return size > SIZE_MAX - page ? size : (size + page - 1) & ~(page - 1);
}

/* Sizes that can hold a huge page are aligned for one. */
static mc_status reserve(size_t size, void **base)
{
    size_t slack = size < CPU_HUGE_PAGE_BYTES ? 0 : CPU_HUGE_PAGE_BYTES;
    if (size > SIZE_MAX - slack)
        return kit_fail(MC_ERROR_OUT_OF_MEMORY, "%zu bytes exceed the address space", size);
    char *start = mmap(NULL, size + slack, PROT_NONE, PRIVATE, -1, 0);
    if (start == MAP_FAILED) return cpu_fail_errno("reserve addresses");
    size_t head = slack ? -(uintptr_t)start % slack : 0;
    if (head) munmap(start, head);
    if (slack) munmap(start + head + size, slack - head);
    *base = start + head;
    return MC_OK;
}

/* Drops the pages and their placement, and keeps the addresses. */
static bool vacate(void *address, size_t size)
{
    return mmap(address, size, PROT_NONE, PRIVATE | MAP_FIXED, -1, 0) != MAP_FAILED;
}

/* A fixed mapping that fails may leave a hole for another thread's mmap, so a trial comes first. */
static bool back_with_reserved_huge_pages(void *address, size_t size)
{
    void *trial = mmap(NULL, size, USABLE, PRIVATE | RESERVED_HUGE_PAGES, -1, 0);
    if (trial == MAP_FAILED) {
        kit_log(MC_LOG_INFO, "vm.nr_hugepages leaves no %zu bytes; using transparent huge pages",
                size);
        return false;
    }
    munmap(trial, size);
    if (mmap(address, size, USABLE, PRIVATE | RESERVED_HUGE_PAGES | MAP_FIXED, -1, 0) != MAP_FAILED)
        return true;
    vacate(address, size);
    return false;
}

static mc_status back(const mc_memory_spec *spec, void *address, size_t size)
{
    if (spec->shareable)
        KIT_TRY(cpu_sharing_back(address, size));
    else if (spec->huge_pages && back_with_reserved_huge_pages(address, size))
        return MC_OK;
    else if (mprotect(address, size, USABLE) != 0)
        return cpu_fail_errno("map memory");
    /* Only a wish: where it is granted, first touches and scattered reads are much faster. */
    if (size >= CPU_HUGE_PAGE_BYTES) madvise(address, size, MADV_HUGEPAGE);
    return MC_OK;
}

static mc_status bind_to_node(void *address, size_t size, uint32_t node)
{
    uint64_t nodes[MAX_NODES / 64] = {0};
    if (node < MAX_NODES) nodes[node / 64] = (uint64_t)1 << node % 64;
    /* Linux reads one bit fewer than it is told. */
    if (syscall(SYS_mbind, address, size, MPOL_BIND, nodes, MAX_NODES + 1UL, 0) == 0) return MC_OK;
    if (errno == ENOSYS && node == 0) return MC_OK; /* without NUMA, all memory is on node 0 */
    if (errno == EINVAL || errno == ENOSYS)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "this process has no NUMA node %" PRIu32, node);
    if (errno == EPERM)
        return kit_fail(MC_ERROR_UNSUPPORTED, "this process may not bind memory to a NUMA node");
    return cpu_fail_errno("bind memory to a NUMA node");
}

/* Puts memory behind reserved addresses. After a failure they are only reserved again. */
static mc_status commit(const mc_memory_spec *spec, void *address, size_t size)
{
    mc_status status = back(spec, address, size);
    if (status == MC_OK && spec->bind_to_node)
        status = bind_to_node(address, size, spec->numa_node);
    if (status == MC_OK) return MC_OK;
    if (spec->shareable) cpu_sharing_forget(address);
    vacate(address, size);
    return status;
}

static mc_status allocate(const mc_memory_spec *spec, size_t size, void **ptr)
{
    void *base = NULL;
    KIT_TRY(reserve(size, &base));
    mc_status status = commit(spec, base, size);
    if (status == MC_OK)
        *ptr = base;
    else
        munmap(base, size);
    return status;
}

mc_status cpu_raw_alloc(CPU_UNUSED mc_context *context, const mc_memory_spec *spec, size_t size,
                        void **ptr)
{
    size = whole_pages(spec, size);
    KIT_TRY(charge(size));
    mc_status status = allocate(spec, size, ptr);
    if (status != MC_OK) refund(size);
    return status;
}

mc_status cpu_raw_free(CPU_UNUSED mc_context *context, const mc_memory_spec *spec, void *ptr,
                       size_t size)
{
    size = whole_pages(spec, size);
    if (spec->shareable) cpu_sharing_forget(ptr);
    /* At vm.max_map_count, Linux cannot split a mapping. The pages can still go back. */
    if (munmap(ptr, size) != 0) madvise(ptr, size, MADV_DONTNEED);
    refund(size);
    return MC_OK;
}

mc_status cpu_range_reserve(CPU_UNUSED mc_context *context, size_t size, void **base)
{
    return reserve(size, base);
}

mc_status cpu_range_release(CPU_UNUSED mc_context *context, void *base, size_t size)
{
    return munmap(base, size) == 0 ? MC_OK : cpu_fail_errno("release addresses");
}

mc_status cpu_range_map(CPU_UNUSED mc_context *context, const mc_memory_spec *spec, void *address,
                        size_t size, CPU_UNUSED size_t piece)
{
    if (spec->shareable)
        return kit_fail(MC_ERROR_UNSUPPORTED, "pages mapped into a range cannot be shared");
    KIT_TRY(charge(size));
    mc_status status = commit(spec, address, size);
    if (status != MC_OK) refund(size);
    return status;
}

mc_status cpu_range_unmap(CPU_UNUSED mc_context *context, void *address, size_t size)
{
    if (!vacate(address, size)) return cpu_fail_errno("unmap memory");
    refund(size);
    return MC_OK;
}
