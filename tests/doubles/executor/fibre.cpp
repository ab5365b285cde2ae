#include "executor/fibre.h"

#include <sys/mman.h>

#include "common/system.h"

// A stopped fibre's stack starts with the registers that calls preserve.
#if defined(__x86_64__)
constexpr size_t SAVED_WORDS = 8, RETURN_ADDRESS_WORD = 6;
asm(R"(
    .pushsection .text
    .globl switch_fibre
switch_fibre:
    .irp register, rbp, rbx, r12, r13, r14, r15
    push %\register
    .endr
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    .irp register, r15, r14, r13, r12, rbx, rbp
    pop %\register
    .endr
    ret
    .popsection
)");
#elif defined(__aarch64__)
constexpr size_t SAVED_WORDS = 20, RETURN_ADDRESS_WORD = 11;
asm(R"(
    .macro each_saved_pair operation
    \operation x19, x20, [sp, 0]
    \operation x21, x22, [sp, 16]
    \operation x23, x24, [sp, 32]
    \operation x25, x26, [sp, 48]
    \operation x27, x28, [sp, 64]
    \operation x29, x30, [sp, 80]
    \operation d8, d9, [sp, 96]
    \operation d10, d11, [sp, 112]
    \operation d12, d13, [sp, 128]
    \operation d14, d15, [sp, 144]
    .endm
    .pushsection .text
    .balign 4
    .globl switch_fibre
switch_fibre:
    sub sp, sp, 160
    each_saved_pair stp
    mov x2, sp
    str x2, [x0]
    mov sp, x1
    each_saved_pair ldp
    add sp, sp, 160
    ret
    .popsection
)");
#else
#error "fibres need x86-64 or 64-bit Arm"
#endif

Fibre make_fibre(void (*entry)())
{
    constexpr size_t GUARD = 64 * KIB, STACK = 128 * KIB;
    auto *memory = static_cast<char *>(
        mmap(nullptr, GUARD + STACK, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    insist(memory != MAP_FAILED && mprotect(memory + GUARD, STACK, PROT_READ | PROT_WRITE) == 0,
           "map a lane's stack");

    // Stacks that all began at the end of a page would share a few cache sets.
    static size_t made;
    size_t stagger = made++ % 16 * 192;
    void **saved = reinterpret_cast<void **>(memory + GUARD + STACK - stagger) - SAVED_WORDS;
    saved[RETURN_ADDRESS_WORD] = reinterpret_cast<void *>(entry);
    return saved;
}
