#include "driver/memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "driver/executor.h"

namespace
{
constexpr int READ_WRITE = PROT_READ | PROT_WRITE;
constexpr uint64_t HOST_BYTES = 32 * GIB, ALLOCATION_ALIGNMENT = 256;

// A forked child must not be able to write to its parent's memory.
char *map_file(uint64_t address, const Backing &backing)
{
    void *pages = mmap(reinterpret_cast<void *>(address), backing.size, READ_WRITE,
                       MAP_SHARED | (address ? MAP_FIXED : 0), backing.file, off_t(backing.offset));
    insist(pages != MAP_FAILED && madvise(pages, backing.size, MADV_DONTFORK) == 0, "map memory");
    return static_cast<char *>(pages);
}

// Touching pages is what costs, so a process that takes a lot gets less of it poisoned.
void poison(const Backing &backing)
{
    uint64_t &poisoned = memory().poisoned_bytes;
    uint64_t bytes = std::min(backing.size, poisoned < 16 * MIB ? MIB : page_bytes());
    memset(backing.alias, 0xa5, bytes);
    poisoned += bytes;
}

bool host_can_touch(const Mapping &mapping)
{
    return mapping.kind == Kind::pinned || mapping.kind == Kind::managed;
}

void show(const Context &context, const Mapping &mapping, int allowed)
{
    Request request = {};
    request.command = allowed ? Command::map : Command::unmap;
    request.address = mapping.first_page();
    request.size = mapping.backing->size;
    request.offset = mapping.backing->offset;
    request.protection = allowed;
    tell_executor(context, request, allowed ? mapping.backing->file : -1);
}
} // namespace

uint64_t page_bytes()
{
    return uint64_t(getpagesize());
}

Memory::Memory() : file(memfd_create("simulated CUDA memory", MFD_CLOEXEC))
{
    insist(file >= 0, "make a memory file");
}

Backing::Backing(int descriptor, uint64_t start, uint64_t bytes, int place)
    : file(descriptor), offset(start), size(bytes), device(place), alias(map_file(0, *this))
{
    if (device >= 0) memory().used_bytes[device] += size;
}

Backing::~Backing()
{
    munmap(alias, size);
    if (device < 0) {
        close(file);
        return;
    }
    fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, off_t(offset),
              off_t(size + page_bytes()));
    memory().used_bytes[device] -= size;
}

std::shared_ptr<Backing> make_backing(uint64_t bytes, int device)
{
    Memory &all = memory();
    if (bytes > (device == HOST ? HOST_BYTES : device_bytes()) - all.used_bytes[device]) return {};
    uint64_t offset = all.file_size, size = round_up(bytes, page_bytes());
    all.file_size += size + page_bytes();
    insist(ftruncate(all.file, off_t(all.file_size)) == 0, "grow the memory file");
    auto backing = std::make_shared<Backing>(all.file, offset, size, device);
    poison(*backing);
    return backing;
}

Mapping *mapping_at(uint64_t address)
{
    auto next = memory().mappings.upper_bound(address);
    if (next == memory().mappings.begin()) return nullptr;
    Mapping &mapping = std::prev(next)->second;
    return address - mapping.address < mapping.size ? &mapping : nullptr;
}

int protection(const Context &context, const Mapping &mapping)
{
    if (mapping.kind == Kind::mapped) return mapping.granted[context.device];
    bool reachable =
        host_can_touch(mapping) || mapping.owner == &context || context.peers.count(mapping.owner);
    return reachable ? READ_WRITE : PROT_NONE;
}

// The block ends as near to the gap as it can, and has no more alignment than is promised.
CUresult place(Mapping mapping, CUdeviceptr *address)
{
    uint64_t pages = memory().space.take(mapping.backing->size, page_bytes());
    REQUIRE(pages, OUT_OF_MEMORY);
    mapping.address = pages + mapping.backing->size - round_up(mapping.size, ALLOCATION_ALIGNMENT);
    mapping.owner = current_context();
    if (host_can_touch(mapping)) map_file(pages, *mapping.backing);
    show_to_all(mapping);
    *address = mapping.address;
    memory().mappings.emplace(*address, std::move(mapping));
    return CUDA_SUCCESS;
}

void remove_mapping(uint64_t address)
{
    Mapping mapping = std::move(memory().mappings.extract(address).mapped());
    for (const Context &context : contexts())
        show(context, mapping, PROT_NONE);
    void *pages = reinterpret_cast<void *>(mapping.first_page());
    if (host_can_touch(mapping))
        insist(mmap(pages, mapping.backing->size, PROT_NONE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == pages,
               "unmap memory");
    if (mapping.kind != Kind::mapped)
        memory().space.give_back(mapping.first_page(), mapping.backing->size);
}

void free_allocations(const Context &context)
{
    for (auto next = memory().mappings.begin(); next != memory().mappings.end();) {
        const Mapping &mapping = next++->second;
        if (mapping.owner == &context) remove_mapping(mapping.address);
    }
}

void show_to_all(const Mapping &mapping)
{
    for (const Context &context : contexts())
        show(context, mapping, protection(context, mapping));
}

void show_all_memory(const Context &context)
{
    for (const auto &[address, mapping] : memory().mappings)
        if (int allowed = protection(context, mapping)) show(context, mapping, allowed);
}
