// The addresses of all memory that the driver hands out. Executors have the same range.
#pragma once

#include <cstdint>
#include <map>

class AddressSpace
{
  public:
    AddressSpace();

    bool contains(uint64_t address) const
    {
        return address - base < size;
    }

    // The lowest free range, with a gap after it that catches overruns. 0 if there is none.
    uint64_t take(uint64_t bytes, uint64_t alignment);
    void give_back(uint64_t address, uint64_t bytes);

    uint64_t base = 0, size = 0;

  private:
    std::map<uint64_t, uint64_t> free_ranges; // start to end
};
