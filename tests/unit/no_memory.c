/* Fails each of the scanner's host allocations in turn. The linker routes them here. */
#include <criterion/criterion.h>
#include <stdlib.h>

#include "program/scanner/scanner.h"

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);

static long allocations_left = -1; /* one fails as this passes 0 */

void *__wrap_malloc(size_t size)
{
    return allocations_left-- == 0 ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return allocations_left-- == 0 ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *block, size_t size)
{
    return allocations_left-- == 0 ? NULL : __real_realloc(block, size);
}

Test(no_memory, a_scan_says_so_wherever_it_runs_out)
{
    static const char source[] = "#include <mc/kernel.h>\n#define T real\ntypedef float real;\n"
                                 "#if 0\nMC_KERNEL void a(int x) {}\n#endif\n"
                                 "MC_KERNEL void a(T x, size_t n) {}\nMC_KERNEL void b(bool y) {}";
    const kit_options none = {0};
    for (long failing = 0;; failing++) {
        kit_scan scan;
        allocations_left = failing;
        mc_status status = kit_scan_source(source, &none, &scan);
        bool failed = allocations_left < 0;
        allocations_left = -1;
        cr_assert_eq(status, failed ? MC_ERROR_OUT_OF_MEMORY : MC_OK, "allocation %ld", failing);
        if (failed) continue;
        cr_assert(scan.kernel_count == 2 && failing > 10);
        kit_scan_release(&scan);
        break;
    }
}
