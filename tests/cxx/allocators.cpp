// mc/mc.hpp with the standard library, on any adapter.
#include <list>
#include <map>
#include <string>
#include <vector>

#include "expect.hpp"

namespace
{

struct alignas(4096) page {
    char bytes[4096];
};

void containers_return_their_blocks(mc_pool *pool, const mc::source &from)
{
    {
        mc::memory_resource resource(from);
        std::pmr::map<int, std::pmr::string> names(&resource);
        std::list<int, mc::allocator<int>> numbers(from);
        for (int i = 0; i < 100; i++) {
            names[i].assign(50, char('a' + i % 26));
            numbers.push_back(i);
        }
        EXPECT(live_blocks(pool) == 300);
        EXPECT(names[27] == std::string(50, 'b').c_str() && numbers.back() == 99);
    }
    EXPECT(live_blocks(pool) == 0);
}

void blocks_are_aligned_and_never_null(const mc::source &from)
{
    std::vector<char, mc::allocator<char>> filler(1, from);
    std::vector<page, mc::allocator<page>> pages(3, from);
    EXPECT(reinterpret_cast<std::uintptr_t>(pages.data()) % alignof(page) == 0);

    mc::memory_resource resource(from);
    void *first = resource.allocate(0), *second = resource.allocate(0);
    EXPECT(first != second);
    resource.deallocate(first, 0);
    resource.deallocate(second, 0);
}

void containers_take_their_pool_along(mc_pool *pool, const mc::source &from)
{
    std::vector<int, mc::allocator<int>> ours(10, 1, from), others(20, 2);
    EXPECT(ours.get_allocator() != others.get_allocator());
    EXPECT(ours.get_allocator() == mc::allocator<char>(from));
    EXPECT(mc::memory_resource(from) == mc::memory_resource(from));
    EXPECT(mc::memory_resource(from) != mc::memory_resource());
    EXPECT(mc::memory_resource(from) != *std::pmr::new_delete_resource());
    ours.swap(others);
    others = std::move(ours);
    EXPECT(live_blocks(pool) == 0 && others.size() == 20);
}

void failures_throw(mc_pool *pool, const mc::source &from)
{
    mc::allocator<page> pages(from);
    EXPECT(throws<std::bad_array_new_length>([&] { pages.allocate(SIZE_MAX / 100); }, ""));
    EXPECT(throws<mc::error>([&] { from.allocate(8, 5); }, "alignment"));
    mc::check(mc_pool_set(pool, MC_POOL_LIMIT_BYTES, 8 << 20));
    EXPECT(throws<std::bad_alloc>([&] { pages.allocate(1 << 20); }, "limit"));
    pages.deallocate(pages.allocate(1), 1);
    EXPECT(live_blocks(pool) == 0);
}

} // namespace

void run()
{
    mc_device *device = mc::current_device();
    mc_queue *queue;
    mc_pool *pool;
    mc::check(mc_queue_create(device, &queue));
    mc::check(mc_pool_create(device, MC_MEMORY_SHARED, &pool));
    for (const mc::source &from : {mc::source(device, pool), mc::source(queue, pool)}) {
        containers_return_their_blocks(pool, from);
        blocks_are_aligned_and_never_null(from);
        containers_take_their_pool_along(pool, from);
        failures_throw(pool, from);
    }
    mc::check(mc_pool_destroy(pool));
    mc::check(mc_queue_destroy(queue));
}
