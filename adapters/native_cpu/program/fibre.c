#include "fibre.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "memory.h"
#include "pool/checker.h"
#include "signals.h"

#ifndef __has_feature
#define __has_feature(feature) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#define ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#elif defined(__SANITIZE_THREAD__) || __has_feature(thread_sanitizer)
#define THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

#ifndef MADV_GUARD_INSTALL
#define MADV_GUARD_INSTALL 102 /* Linux 6.13 */
#endif

#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22 /* Linux 5.14 */
#endif

/* What a kernel may use, and room for a signal's handler on top of that. */
#define STACK_BYTES ((size_t)(256 + 32) << 10)

/* gcc for Arm probes no frame smaller than this, and the C library may probe none at all. */
#define GUARD_BYTES ((size_t)64 << 10)

#define MAX_OPTIONAL_SPLITS 16384 /* half of the default vm.max_map_count */

/* Saves the registers that a callee must keep, and resumes the other stack. `from` stays in the
 * first argument's register for a new fibre's body, and is that fibre's result otherwise. */
__attribute__((visibility("hidden"))) cpu_fibre *cpu_swap_stacks(cpu_fibre *from, void *resume);

/* A new fibre starts from such saved registers. Its frame pointer and its body's return address end
 * every unwinder's walk. */
#if defined(__x86_64__)
#define SAVED_WORDS 8 /* six registers, where to resume, and the body's own return address */
#define FIRST_WORDS(saved, body) ((saved)[5] = 0, (saved)[6] = (body), (saved)[7] = 0)
#define SWAP \
    "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n" \
    "mov %rsp, (%rdi); mov %rsi, %rsp; mov %rdi, %rax\n" \
    "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n" \
    "pop %rcx; jmp *%rcx\n" /* a ret would be predicted to go back to the other fibre */
#else
#define SAVED_WORDS 20
__attribute__((visibility("hidden"))) void cpu_call_body(void);
#define FIRST_WORDS(saved, body) \
    ((saved)[0] = 0, (saved)[1] = (uintptr_t)cpu_call_body, (saved)[2] = (body))
#define SWAP \
    "stp x29, x30, [sp, -160]!\n" \
    "stp x19, x20, [sp, 16]; stp x21, x22, [sp, 32]; stp x23, x24, [sp, 48]\n" \
    "stp x25, x26, [sp, 64]; stp x27, x28, [sp, 80]; stp d8, d9, [sp, 96]\n" \
    "stp d10, d11, [sp, 112]; stp d12, d13, [sp, 128]; stp d14, d15, [sp, 144]\n" \
    "mov x2, sp; str x2, [x0]; mov sp, x1\n" \
    "ldp x19, x20, [sp, 16]; ldp x21, x22, [sp, 32]; ldp x23, x24, [sp, 48]\n" \
    "ldp x25, x26, [sp, 64]; ldp x27, x28, [sp, 80]; ldp d8, d9, [sp, 96]\n" \
    "ldp d10, d11, [sp, 112]; ldp d12, d13, [sp, 128]; ldp d14, d15, [sp, 144]\n" \
    "ldp x29, x30, [sp], 160; ret\n" \
    ".globl cpu_call_body; .hidden cpu_call_body\n" \
    "cpu_call_body: .cfi_startproc; .cfi_undefined x30; blr x19; brk 0; .cfi_endproc\n"
#endif

__asm__(".pushsection .text\n"
        ".balign 32\n"
        ".globl cpu_swap_stacks; .hidden cpu_swap_stacks; .type cpu_swap_stacks, %function\n"
        "cpu_swap_stacks:\n" SWAP ".size cpu_swap_stacks, . - cpu_swap_stacks\n"
        ".popsection");

_Static_assert(offsetof(cpu_fibre, resume) == 0, "the swap stores the stack pointer there");

static atomic_uint splits; /* in the process; orders nothing */

/* From the bottom: the guard, the stack, and a page to stagger the tops. */
static size_t slot_bytes(void)
{
    return GUARD_BYTES + STACK_BYTES + (size_t)getpagesize();
}

/* Emulators such as QEMU accept any advice and do nothing, so the first guard is tried. */
static bool guard_without_split(char *slot, bool is_first)
{
    return madvise(slot, GUARD_BYTES, MADV_GUARD_INSTALL) == 0 &&
           (!is_first || madvise(slot, GUARD_BYTES, MADV_POPULATE_READ) != 0);
}

static mc_status guard(cpu_stacks *stacks, bool optional)
{
    for (uint32_t i = 0; i < stacks->count; i++) {
        char *slot = stacks->base + i * slot_bytes();
        if (!stacks->split && guard_without_split(slot, i == 0)) continue;
        if (optional && atomic_load(&splits) + (stacks->count - i) > MAX_OPTIONAL_SPLITS)
            return kit_fail(MC_ERROR_OUT_OF_MEMORY, "too many stacks have guard pages");
        if (mprotect(slot, GUARD_BYTES, PROT_NONE) != 0)
            return cpu_fail_errno("guard a work-item's stack");
        stacks->split++;
        atomic_fetch_add(&splits, 1);
    }
    return MC_OK;
}

mc_status cpu_stacks_create(cpu_stacks *stacks, uint32_t count, bool optional)
{
    char *base = mmap(NULL, count * slot_bytes(), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (base == MAP_FAILED) return cpu_fail_errno("map stacks for a group's work-items");
    madvise(base, count * slot_bytes(), MADV_NOHUGEPAGE); /* most use one page */
    *stacks = (cpu_stacks){base, count, 0};
    mc_status status = guard(stacks, optional);
    if (status != MC_OK) cpu_stacks_destroy(stacks);
    return status;
}

void cpu_stacks_destroy(cpu_stacks *stacks)
{
    munmap(stacks->base, stacks->count * slot_bytes());
    atomic_fetch_sub(&splits, stacks->split);
}

void cpu_fibre_create(cpu_fibre *fibre, const cpu_stacks *stacks, uint32_t index)
{
    /* Tops at one offset in their pages would compete for the same few sets of the cache. */
    size_t stagger = (size_t)index * 5 % 64 * 64;
    char *bottom = stacks->base + index * slot_bytes() + GUARD_BYTES;
    char *top = stacks->base + (index + 1) * slot_bytes() - stagger;
    *fibre = (cpu_fibre){.resume = top, .stack = bottom, .stack_bytes = (size_t)(top - bottom)};
    fibre->is_checked = checker_is_present();
    fibre->stack_id = (uint32_t)checker_begin_stack((uintptr_t)bottom, fibre->stack_bytes);
}

/* Frames that never returned have left a checker's marks around their variables. */
static void drop_frames(cpu_fibre *fibre)
{
    uintptr_t top = (uintptr_t)fibre->stack + fibre->stack_bytes, last = (uintptr_t)fibre->resume;
    if (fibre->is_checked) checker_allow(last, top - last);
}

bool cpu_fibres_must_return(void)
{
#ifdef THREAD_SANITIZER
    return false; /* it knows of the fibres, and restarts renew their records */
#else
    return cpu_is_sanitized();
#endif
}

void cpu_fibre_restart(cpu_fibre *fibre, void (*body)(cpu_fibre *from))
{
    char *top = (char *)fibre->stack + fibre->stack_bytes;
    drop_frames(fibre);
#ifdef THREAD_SANITIZER
    /* Its record of the stack keeps the few frames that are dropped, but a new one is slow to make.
     */
    enum { RESTARTS_PER_RECORD = 64 };
    if (fibre->restarts++ % RESTARTS_PER_RECORD == 0) {
        if (fibre->sanitizer_state) __tsan_destroy_fiber(fibre->sanitizer_state);
        fibre->sanitizer_state = __tsan_create_fiber(0);
    }
#endif
    uintptr_t *saved = (uintptr_t *)top - SAVED_WORDS;
    FIRST_WORDS(saved, (uintptr_t)body);
    fibre->resume = saved;
}

#if defined(ADDRESS_SANITIZER)

/* Learns the bounds of the thread's own stack on the way. */
static void arrive(void *state, cpu_fibre *from)
{
    __sanitizer_finish_switch_fiber(state, &from->stack, &from->stack_bytes);
}

void cpu_fibre_begin(cpu_fibre *self, cpu_fibre *from)
{
    arrive(self->sanitizer_state, from);
}

void cpu_fibre_switch(cpu_fibre *from, cpu_fibre *to)
{
    __sanitizer_start_switch_fiber(&from->sanitizer_state, to->stack, to->stack_bytes);
    cpu_fibre *last = cpu_swap_stacks(from, to->resume);
    arrive(from->sanitizer_state, last);
}

/* The sanitizer frees what it keeps for a fibre when that is left for good, so this pretends to
 * pay it a last visit. */
__attribute__((no_sanitize("address"))) static void leave_for_good(cpu_fibre *fibre)
{
    cpu_fibre own = {0};
    __sanitizer_start_switch_fiber(&own.sanitizer_state, fibre->stack, fibre->stack_bytes);
    __sanitizer_finish_switch_fiber(fibre->sanitizer_state, &own.stack, &own.stack_bytes);
    __sanitizer_start_switch_fiber(NULL, own.stack, own.stack_bytes);
    __sanitizer_finish_switch_fiber(own.sanitizer_state, NULL, NULL);
}

#else

void cpu_fibre_begin(cpu_fibre *self, cpu_fibre *from)
{
    (void)self;
    (void)from;
}

void cpu_fibre_switch(cpu_fibre *from, cpu_fibre *to)
{
    void *resume = to->resume;
#ifdef THREAD_SANITIZER
    from->sanitizer_state = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(to->sanitizer_state, 0);
#endif
    cpu_swap_stacks(from, resume);
}

#endif

void cpu_fibre_destroy(cpu_fibre *fibre)
{
#if defined(ADDRESS_SANITIZER)
    leave_for_good(fibre);
#elif defined(THREAD_SANITIZER)
    if (fibre->sanitizer_state) __tsan_destroy_fiber(fibre->sanitizer_state);
#endif
    drop_frames(fibre);
    checker_end_stack(fibre->stack_id);
}
