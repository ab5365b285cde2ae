// Physical memory, and where it is mapped.
#pragma once

#include "driver/address_space.h"
#include "driver/context.h"

constexpr int HOST = MAX_DEVICES; // in place of a device
uint64_t page_bytes();

// Whole pages of a memory file. The page after them is nonzero while they are exported.
struct Backing {
    Backing(int descriptor, uint64_t start, uint64_t bytes, int place);
    Backing(const Backing &) = delete;
    ~Backing();

    int file;
    uint64_t offset, size;
    int device;  // -1 if imported, and then the descriptor is its own
    char *alias; // for the driver's copies
};

// Poisoned where that is cheap. Null if the device has no room.
std::shared_ptr<Backing> make_backing(uint64_t bytes, int device);

enum class Kind { device, pinned, managed, imported, mapped };

struct Mapping {
    Kind kind;
    std::shared_ptr<Backing> backing;
    uint64_t size;                 // that was asked for
    uint64_t address = 0;          // that the caller got, in the first page
    const Context *owner = {};     // but for Kind::mapped
    int granted[MAX_DEVICES] = {}; // Kind::mapped: PROT_ bits from cuMemSetAccess
    unsigned opened = 1;           // Kind::imported

    uint64_t first_page() const
    {
        return address / page_bytes() * page_bytes();
    }
};

struct Memory {
    Memory();

    AddressSpace space;
    std::map<uint64_t, Mapping> mappings;      // by address
    std::map<uint64_t, uint64_t> reservations; // address to size
    uint64_t used_bytes[MAX_DEVICES + 1] = {};
    int file;
    uint64_t file_size = 0; // offsets are never reused
    uint64_t poisoned_bytes = 0;
};

inline Memory &memory()
{
    return forever<Memory>();
}

Mapping *mapping_at(uint64_t address);

// The PROT_ bits that the context's kernels have.
int protection(const Context &context, const Mapping &mapping);

// Gives the mapping addresses of its own in the current context, and adds it.
CUresult place(Mapping mapping, CUdeviceptr *address);

void remove_mapping(uint64_t address);
void free_allocations(const Context &context);

// These bring executors up to date.
void show_to_all(const Mapping &mapping);
void show_all_memory(const Context &context);
