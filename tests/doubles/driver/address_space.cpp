#include "driver/address_space.h"

#include <sys/mman.h>

#include "common/system.h"

namespace
{
constexpr uint64_t GAP = 64 * KIB;

// Far from whatever a new process maps. The first lies between AddressSanitizer's shadow and
// Criterion's arenas. The second suits ThreadSanitizer and 39-bit addresses.
const struct {
    uint64_t base, size;
} CANDIDATES[] = {{17408 * GIB, 15360 * GIB}, {64 * GIB, 256 * GIB}};
} // namespace

AddressSpace::AddressSpace()
{
    for (auto candidate : CANDIDATES) {
        void *wanted = reinterpret_cast<void *>(candidate.base);
        void *got = mmap(wanted, candidate.size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (got == wanted) {
            base = candidate.base;
            size = candidate.size;
            free_ranges[base] = base + size;
            return;
        }
        if (got != MAP_FAILED) munmap(got, candidate.size);
    }
    insist(false, "reserve addresses for device memory");
}

uint64_t AddressSpace::take(uint64_t bytes, uint64_t alignment)
{
    if (bytes > size || alignment > size) return 0;
    for (auto [start, end] : free_ranges) {
        uint64_t address = round_up(start, alignment), after = address + bytes + GAP;
        if (after > end) continue;
        free_ranges.erase(start);
        if (start < address) free_ranges[start] = address;
        if (after < end) free_ranges[after] = end;
        return address;
    }
    return 0;
}

void AddressSpace::give_back(uint64_t address, uint64_t bytes)
{
    uint64_t end = address + bytes + GAP;
    if (auto following = free_ranges.extract(end)) end = following.mapped();
    auto next = free_ranges.lower_bound(address);
    if (next != free_ranges.begin() && std::prev(next)->second == address)
        address = std::prev(next)->first;
    free_ranges[address] = end;
}
