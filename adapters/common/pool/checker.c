#include "checker.h"

/* NULL unless the program has brought the sanitizer's library. */
#define FROM_SANITIZER __attribute__((weak, visibility("default")))
FROM_SANITIZER void __asan_poison_memory_region(const volatile void *start, size_t size);
FROM_SANITIZER void __asan_unpoison_memory_region(const volatile void *start, size_t size);

/* Valgrind's numbers, which it promises to keep. */
typedef enum {
    MALLOCLIKE_BLOCK = 0x1301,
    FREELIKE_BLOCK = 0x1302,
    RESIZEINPLACE_BLOCK = 0x130b,
    STACK_REGISTER = 0x1501,
    STACK_DEREGISTER = 0x1502,
    MAKE_MEM_NOACCESS = 'M' << 24 | 'C' << 16,
    MAKE_MEM_DEFINED = MAKE_MEM_NOACCESS + 2
} valgrind_request;

/* Valgrind takes these rotations, which add up to nothing, for a request; elsewhere the answer
 * stays 0. With its header instead, a library built where that is missing would be blind. */
static uintptr_t ask_valgrind(valgrind_request request, uintptr_t start, size_t first,
                              size_t second)
{
    const uintptr_t words[6] = {request, start, first, second};
#if defined(__x86_64__)
    uintptr_t answer = 0;
    __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi\n"
                     "xchgq %%rbx, %%rbx"
                     : "+d"(answer)
                     : "a"(words)
                     : "cc", "memory");
#elif defined(__aarch64__)
    register uintptr_t answer __asm__("x3") = 0;
    register const uintptr_t *question __asm__("x4") = words;
    __asm__ volatile("ror x12, x12, 3; ror x12, x12, 13; ror x12, x12, 51; ror x12, x12, 61\n"
                     "orr x10, x10, x10"
                     : "+r"(answer)
                     : "r"(question)
                     : "memory");
#else
    uintptr_t answer = 0;
    (void)words;
#endif
    return answer;
}

/* Valgrind's profilers leave Memcheck's requests unanswered, and so measure the usual pool. */
bool checker_is_present(void)
{
    return __asan_poison_memory_region || ask_valgrind(MAKE_MEM_DEFINED, 0, 0, 0);
}

static void poison(uintptr_t start, size_t size)
{
    if (__asan_poison_memory_region) __asan_poison_memory_region((void *)start, size);
}

static void unpoison(uintptr_t start, size_t size)
{
    if (__asan_unpoison_memory_region) __asan_unpoison_memory_region((void *)start, size);
}

void checker_forbid(uintptr_t start, size_t size)
{
    poison(start, size);
    ask_valgrind(MAKE_MEM_NOACCESS, start, size, 0);
}

void checker_allow(uintptr_t start, size_t size)
{
    unpoison(start, size);
    ask_valgrind(MAKE_MEM_DEFINED, start, size, 0);
}

void checker_begin_block(uintptr_t start, size_t size)
{
    unpoison(start, size);
    ask_valgrind(MALLOCLIKE_BLOCK, start, size, 0);
}

void checker_resize_block(uintptr_t start, size_t old_size, size_t size)
{
    if (size < old_size)
        poison(start + size, old_size - size);
    else
        unpoison(start + old_size, size - old_size);
    ask_valgrind(RESIZEINPLACE_BLOCK, start, old_size, size);
}

void checker_end_block(uintptr_t start, size_t size)
{
    poison(start, size);
    ask_valgrind(FREELIKE_BLOCK, start, 0, 0);
}

uintptr_t checker_begin_stack(uintptr_t start, size_t size)
{
    return ask_valgrind(STACK_REGISTER, start, start + size, 0);
}

void checker_end_stack(uintptr_t id)
{
    ask_valgrind(STACK_DEREGISTER, id, 0, 0);
}
