// Sharing an allocation. The importer opens the exporter's memory file through /proc.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <string_view>

#include "driver/memory.h"

namespace
{
struct Ticket {
    uint64_t process, descriptor, inode, offset, size, unused[2];
    uint64_t checksum;
};
static_assert(sizeof(Ticket) == sizeof(CUipcMemHandle));

uint64_t checksum(const Ticket &ticket)
{
    return std::hash<std::string_view>()(
        {reinterpret_cast<const char *>(&ticket), offsetof(Ticket, checksum)});
}

uint64_t inode(int file)
{
    struct stat status = {};
    fstat(file, &status);
    return status.st_ino;
}

uint64_t pages(const Ticket &ticket)
{
    return round_up(ticket.size, page_bytes());
}

Mapping *earlier_import(const Ticket &ticket)
{
    for (auto &[address, mapping] : memory().mappings)
        if (mapping.kind == Kind::imported && mapping.owner == current_context() &&
            mapping.backing->offset == ticket.offset &&
            inode(mapping.backing->file) == ticket.inode)
            return &mapping;
    return nullptr;
}

// -1 if the exporter has ended or has freed the allocation.
int open_exported(const Ticket &ticket)
{
    std::string path =
        "/proc/" + std::to_string(ticket.process) + "/fd/" + std::to_string(ticket.descriptor);
    int file = open(path.c_str(), O_RDWR | O_CLOEXEC);
    char exported = 0;
    if (inode(file) == ticket.inode &&
        pread(file, &exported, 1, off_t(ticket.offset + pages(ticket))) == 1 && exported)
        return file;
    if (file >= 0) close(file);
    return -1;
}
} // namespace

CUresult cuIpcGetMemHandle(CUipcMemHandle *handle, CUdeviceptr address)
{
    ENTER(context);
    const Mapping *mapping = mapping_at(address);
    REQUIRE(handle && mapping && mapping->kind == Kind::device, INVALID_VALUE);
    const Backing &backing = *mapping->backing;
    insist(pwrite(backing.file, "x", 1, off_t(backing.offset + backing.size)) == 1, "export");
    Ticket ticket = {uint64_t(getpid()),
                     uint64_t(backing.file),
                     inode(backing.file),
                     backing.offset,
                     mapping->size,
                     {},
                     0};
    ticket.checksum = checksum(ticket);
    memcpy(handle, &ticket, sizeof ticket);
    return CUDA_SUCCESS;
}

CUresult cuIpcOpenMemHandle(CUdeviceptr *address, CUipcMemHandle handle, unsigned flags)
{
    ENTER(context_and_no_capture);
    Ticket ticket = {};
    memcpy(&ticket, &handle, sizeof ticket);
    REQUIRE(address && flags == CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS, INVALID_VALUE);
    REQUIRE(ticket.checksum == checksum(ticket), INVALID_VALUE);
    REQUIRE(ticket.process != uint64_t(getpid()), INVALID_CONTEXT);
    if (Mapping *mapping = earlier_import(ticket)) {
        mapping->opened++;
        return answer(address, mapping->address);
    }
    int file = open_exported(ticket);
    REQUIRE(file >= 0, INVALID_HANDLE);
    auto backing = std::make_shared<Backing>(file, ticket.offset, pages(ticket), -1);
    return place({Kind::imported, backing, ticket.size}, address);
}

CUresult cuIpcCloseMemHandle(CUdeviceptr address)
{
    ENTER(context_and_no_capture);
    Mapping *mapping = mapping_at(address);
    REQUIRE(mapping && mapping->kind == Kind::imported, INVALID_VALUE);
    REQUIRE(mapping->address == address, INVALID_VALUE);
    if (--mapping->opened == 0) remove_mapping(address);
    return CUDA_SUCCESS;
}
