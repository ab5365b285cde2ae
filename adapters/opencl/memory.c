/* SVM allocations, and the list through which copies and launches know them. */
#include "opencl.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

/* How many allocations start at or below the address. */
static size_t rank_of(const opencl_memory *memory, uintptr_t address)
{
    size_t low = 0, high = memory->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (memory->allocations[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool opencl_find_allocation(mc_context *context, const void *ptr, size_t size,
                            opencl_allocation *found)
{
    opencl_memory *memory = &context->memory;
    pthread_rwlock_rdlock(&memory->lock);
    size_t rank = rank_of(memory, (uintptr_t)ptr);
    const opencl_allocation *below = rank ? &memory->allocations[rank - 1] : NULL;
    bool holds = below && (uintptr_t)ptr + size <= below->start + below->size;
    if (holds && found) *found = *below;
    pthread_rwlock_unlock(&memory->lock);
    return holds;
}

static bool make_room(opencl_memory *memory)
{
    if (memory->count < memory->capacity) return true;
    size_t capacity = memory->capacity ? 2 * memory->capacity : 64;
    opencl_allocation *allocations = realloc(memory->allocations, capacity * sizeof *allocations);
    if (!allocations) return false;
    memory->allocations = allocations;
    void **pointers = realloc(memory->driver_pointers, capacity * sizeof *pointers);
    if (!pointers) return false;
    memory->driver_pointers = pointers;
    memory->capacity = capacity;
    return true;
}

/* Moves the entries from position `from` onwards to position `to`, and the list's end with them. */
static void move_tail(opencl_memory *memory, size_t to, size_t from)
{
    size_t count = memory->count - from;
    memmove(memory->allocations + to, memory->allocations + from,
            count * sizeof(opencl_allocation));
    memmove(memory->driver_pointers + to, memory->driver_pointers + from, count * sizeof(void *));
    memory->count = to + count;
    memory->version++;
}

static mc_status remember(opencl_memory *memory, opencl_allocation allocation)
{
    pthread_rwlock_wrlock(&memory->lock);
    bool has_room = make_room(memory);
    if (has_room) {
        size_t position = rank_of(memory, allocation.start);
        move_tail(memory, position + 1, position);
        memory->allocations[position] = allocation;
        memory->driver_pointers[position] = allocation.driver_pointer;
    }
    pthread_rwlock_unlock(&memory->lock);
    return has_room ? MC_OK : kit_fail_host_memory();
}

/* Gives the driver's pointer, and the first version of the list without it. */
static void *forget(opencl_memory *memory, const void *ptr, uint64_t *version)
{
    pthread_rwlock_wrlock(&memory->lock);
    size_t position = rank_of(memory, (uintptr_t)ptr) - 1;
    void *driver_pointer = memory->driver_pointers[position];
    move_tail(memory, position, position + 1);
    *version = memory->version;
    pthread_rwlock_unlock(&memory->lock);
    return driver_pointer;
}

static uint64_t device_bytes(const opencl_hardware *hardware, mc_memory_kind kind, size_t size)
{
    return kind == MC_MEMORY_DEVICE || hardware->is_cpu ? size : 0;
}

/* Drivers promise more than they have, and a process that then uses it is killed. */
static mc_status charge(opencl_hardware *hardware, uint64_t bytes)
{
    uint64_t allocated = hardware->allocated_bytes;
    do {
        if (allocated + bytes > hardware->total_bytes)
            return kit_fail(MC_ERROR_OUT_OF_MEMORY,
                            "%" PRIu64 " of the device's %" PRIu64 " bytes are allocated already",
                            allocated, hardware->total_bytes);
    } while (
        !atomic_compare_exchange_weak(&hardware->allocated_bytes, &allocated, allocated + bytes));
    return MC_OK;
}

/* A GPU driver may look for the memory only at its first use. A write makes that happen now, while
 * a failure can still be the allocation's and not that of some later kernel. */
static mc_status commit(mc_context *context, void *ptr)
{
    cl_int code, outcome = CL_COMPLETE;
    cl_event written;
    cl_command_queue queue =
        clCreateCommandQueueWithProperties(context->native, context->hardware->id, NULL, &code);
    KIT_TRY(opencl_check(code, "clCreateCommandQueueWithProperties"));
    code = clEnqueueSVMMemFill(queue, ptr, "", 1, 1, 0, NULL, &written);
    if (code == CL_SUCCESS) {
        code = clWaitForEvents(1, &written);
        clGetEventInfo(written, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof outcome, &outcome, NULL);
        clReleaseEvent(written);
    }
    clReleaseCommandQueue(queue);
    return opencl_check(outcome < 0 ? outcome : code, "the first write to the memory");
}

/* CPU drivers take their memory from malloc, in small pages, which slow down scattered accesses.
 * This is a hint, so a refusal does not matter. */
static void prefer_huge_pages(char *start, size_t size)
{
    size_t lead = -(uintptr_t)start % HUGE_PAGE_BYTES;
    if (size >= lead + HUGE_PAGE_BYTES)
        (void)madvise(start + lead, (size - lead) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES,
                      MADV_HUGEPAGE);
}

static cl_svm_mem_flags flags_for(const opencl_hardware *hardware, mc_memory_kind kind)
{
    cl_svm_mem_flags flags = CL_MEM_READ_WRITE;
    if (kind != MC_MEMORY_DEVICE) flags |= CL_MEM_SVM_FINE_GRAIN_BUFFER;
    /* This lets the host and a running kernel see each other's writes, as with CUDA. */
    if (kind == MC_MEMORY_HOST && (hardware->svm & CL_DEVICE_SVM_ATOMICS))
        flags |= CL_MEM_SVM_ATOMICS;
    return flags;
}

/* A driver need not offer any alignment above 128, and gives no reason for a refusal. */
static mc_status allocate(mc_context *context, mc_memory_kind kind, size_t size, void **ptr)
{
    cl_svm_mem_flags flags = flags_for(context->hardware, kind);
    char *block = clSVMAlloc(context->native, flags, size, OPENCL_ALIGNMENT);
    if (!block) block = clSVMAlloc(context->native, flags, size + OPENCL_ALIGNMENT, 0);
    if (!block) return kit_fail(MC_ERROR_OUT_OF_MEMORY, "clSVMAlloc refused %zu bytes", size);

    char *start = block + -(uintptr_t)block % OPENCL_ALIGNMENT;
    mc_status status = MC_OK;
    if (context->hardware->is_cpu)
        prefer_huge_pages(start, size);
    else if (kind == MC_MEMORY_DEVICE)
        status = commit(context, block);
    if (status == MC_OK)
        status =
            remember(&context->memory, (opencl_allocation){(uintptr_t)start, size, kind, block});
    if (status == MC_OK)
        *ptr = start;
    else
        clSVMFree(context->native, block);
    return status;
}

mc_status opencl_raw_alloc(mc_context *context, const mc_memory_spec *spec, size_t size, void **ptr)
{
    opencl_hardware *hardware = context->hardware;
    if (spec->kind != MC_MEMORY_DEVICE)
        KIT_TRY(opencl_context_supports(context, MC_CAN_HOST_MEMORY));
    if (size > hardware->max_allocation_bytes)
        return kit_fail(MC_ERROR_OUT_OF_MEMORY,
                        "the device allows at most %" PRIu64 " bytes in one allocation",
                        hardware->max_allocation_bytes);
    cl_context native;
    KIT_TRY(opencl_open(context, &native));

    uint64_t bytes = device_bytes(hardware, spec->kind, size);
    KIT_TRY(charge(hardware, bytes));
    mc_status status = allocate(context, spec->kind, size, ptr);
    if (status != MC_OK) hardware->allocated_bytes -= bytes;
    return status;
}

/* Every launch is told of all allocations, and a GPU's driver looks each one up only when the
 * kernel starts: AMD's fails the launch if one is gone. So even kernels that never touch this one
 * are waited for. */
mc_status opencl_raw_free(mc_context *context, const mc_memory_spec *spec, void *ptr, size_t size)
{
    KIT_TRY(opencl_require_driver(context));
    uint64_t version;
    void *driver_pointer = forget(&context->memory, ptr, &version);
    if (!context->hardware->is_cpu) opencl_await_launches(context, version);
    clSVMFree(context->native, driver_pointer);
    context->hardware->allocated_bytes -= device_bytes(context->hardware, spec->kind, size);
    return MC_OK;
}
