#include <linux/mempolicy.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "helpers.h"

SUITE(host_memory);

static uint64_t figure(mc_device_key key)
{
    uint64_t value;
    OK(mc_device_get(device, key, &value));
    return value;
}

/* Whether the kernel lists a two-letter flag for the mapping that holds `address`. */
static bool has_flag(const void *address, const char *flag)
{
    bool inside = false, found = false;
    FILE *file = fopen("/proc/self/smaps", "re");
    for (char line[512], *rest; file && fgets(line, sizeof line, file);) {
        uintptr_t start = strtoull(line, &rest, 16);
        if (*rest == '-')
            inside =
                start <= (uintptr_t)address && (uintptr_t)address < strtoull(rest + 1, NULL, 16);
        if (inside && strstr(line, "VmFlags:")) found = strstr(line, flag);
    }
    cr_assert(file && fclose(file) == 0);
    return found;
}

static void need_transparent_huge_pages(void)
{
    if (access("/sys/kernel/mm/transparent_hugepage", F_OK) != 0)
        cr_skip_test("this kernel has no transparent huge pages");
}

Test(host_memory, no_more_is_handed_out_than_the_machine_has)
{
    size_t total = figure(MC_DEVICE_TOTAL_BYTES), part = total / 16 + MIB, count = 0;
    void *blocks[16], *base;
    while (count < 16 && mc_memory_alloc(device, MC_MEMORY_DEVICE, part, &blocks[count]) == MC_OK)
        count++;
    cr_assert(count > 0 && count < 16);
    cr_assert_leq(figure(MC_DEVICE_FREE_BYTES), total - count * part);
    size_t pages = (part / (2 * MIB) + 1) * 2 * MIB;
    OK(mc_address_reserve(device, pages, &base));
    cr_assert_eq(mc_address_map(device, base, pages), MC_ERROR_OUT_OF_MEMORY);
    while (count)
        OK(mc_memory_free(device, blocks[--count]));
    for (int i = 0; i < 20; i++) {
        OK(mc_address_map(device, base, pages));
        OK(mc_address_unmap(device, base, pages));
    }
    OK(mc_address_release(device, base));
}

Test(host_memory, odd_sizes_leave_no_addresses_behind)
{
    size_t before = 0;
    for (size_t i = 0; i < 200; i++) {
        void *block;
        OK(mc_memory_alloc(device, MC_MEMORY_HOST, 3 * MIB + 4097 * i, &block));
        OK(mc_memory_free(device, block));
        if (i == 0) before = address_space_bytes();
    }
    cr_assert_lt(address_space_bytes(), before + 16 * MIB);
}

Test(host_memory, large_blocks_ask_for_huge_pages)
{
    need_transparent_huge_pages();
    void *block = device_block(2 * MIB + 1);
    cr_assert((uintptr_t)block % (2 * MIB) == 0 && has_flag(block, " hg"));
}

Test(host_memory, unmapped_pages_go_back_and_stay_reserved)
{
    char *base;
    unsigned char resident = 1;
    OK(mc_address_reserve(device, 4 * MIB, (void **)&base));
    OK(mc_address_map(device, base, 4 * MIB));
    memset(base, 1, 4 * MIB);
    OK(mc_address_unmap(device, base, 2 * MIB));
    cr_assert(mincore(base, 1, &resident) == 0 && !(resident & 1) && !has_flag(base, " wr"));
    cr_assert_eq(base[2 * MIB], 1);
    OK(mc_address_unmap(device, base + 2 * MIB, 2 * MIB));
    OK(mc_address_release(device, base));
}

static void with_block_of(mc_pool_options options, void (*check)(void *block))
{
    for (int chunks = 0; chunks < 2; chunks++) {
        mc_pool *pool;
        void *block;
        options.plain_chunks = chunks;
        OK(mc_pool_create_with(device, &options, &pool));
        OK(mc_pool_alloc(pool, queue, 1000, 0, &block));
        memset(block, 1, 1000);
        check(block);
        OK(mc_free(queue, block));
        OK(mc_pool_destroy(pool));
    }
}

static void check_huge(void *block)
{
    cr_assert(has_flag(block, " ht") || has_flag(block, " hg"));
}

Test(host_memory, a_pool_gets_reserved_or_else_transparent_huge_pages)
{
    need_transparent_huge_pages();
    with_block_of((mc_pool_options){.huge_pages = true}, check_huge);
}

static void check_bound(void *block)
{
    int policy = -1;
    uint64_t nodes[16] = {0};
    cr_assert_eq(syscall(SYS_get_mempolicy, &policy, nodes, 1025UL, block, MPOL_F_ADDR), 0);
    cr_assert(policy == MPOL_BIND && nodes[0] == 1);
}

Test(host_memory, a_pool_is_bound_to_its_node_if_there_is_one)
{
    if (syscall(SYS_get_mempolicy, NULL, NULL, 0UL, NULL, 0) != 0)
        cr_skip_test("this process has no NUMA policies");
    with_block_of((mc_pool_options){.bind_to_node = true}, check_bound);
    const uint32_t missing[] = {1023, UINT32_MAX};
    for (size_t i = 0; i < 2; i++) {
        mc_pool *pool = NULL;
        void *block;
        mc_pool_options options = {.bind_to_node = true, .numa_node = missing[i]};
        mc_status status = mc_pool_create_with(device, &options, &pool);
        if (status == MC_OK) status = mc_pool_alloc(pool, queue, 1, 0, &block);
        FAILS(status, MC_ERROR_INVALID_ARGUMENT, "no NUMA node");
        OK(mc_pool_destroy(pool));
    }
}
