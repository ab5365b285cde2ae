// Copies and fills. Addresses are checked when the work is queued, and again when it runs.
// Pageable memory is read and written only then, as the driver's documentation allows.
#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <sstream>

#include "driver/memory.h"
#include "driver/stream.h"

namespace
{
// The first contiguous part of a range, as the driver reaches it. Empty if the range is bad.
struct Piece {
    char *bytes;
    size_t size;
    const Mapping *mapping;
};

Piece first_piece(uint64_t address, size_t size)
{
    if (!memory().space.contains(address))
        return {reinterpret_cast<char *>(address), address ? size : 0, nullptr};
    const Mapping *mapping = mapping_at(address);
    if (!mapping) return {};
    size_t room = mapping->address + mapping->size - address;
    if (mapping->kind == Kind::mapped ? !mapping->granted[mapping->backing->device] : size > room)
        return {};
    return {mapping->backing->alias + (address - mapping->first_page()), std::min(size, room),
            mapping};
}

// Stops, and gives false, at a bad address or when `visit` does.
template <class Visit> bool for_each_piece(uint64_t address, size_t size, Visit visit)
{
    for (size_t done = 0; done < size;) {
        Piece piece = first_piece(address + done, size - done);
        if (!piece.size || !visit(piece, done)) return false;
        done += piece.size;
    }
    return true;
}

// The driver finds its own way to plain allocations. Mapped memory must be granted to `user`,
// unless that is null.
bool is_valid(uint64_t address, size_t size, const Context *user)
{
    return for_each_piece(address, size, [&](const Piece &piece, size_t) {
        return !user || !piece.mapping || piece.mapping->kind != Kind::mapped ||
               protection(*user, *piece.mapping);
    });
}

bool copy(uint64_t to, uint64_t from, size_t size)
{
    return for_each_piece(to, size, [&](const Piece &target, size_t offset) {
        return for_each_piece(from + offset, target.size, [&](const Piece &source, size_t done) {
            memmove(target.bytes + done, source.bytes, source.size);
            return true;
        });
    });
}

// Zeroes whole pages by dropping them, so that clearing gigabytes is cheap.
void fill(const Piece &piece, uint32_t pattern, size_t pattern_size)
{
    const Backing &backing = *piece.mapping->backing;
    if (pattern == 0 && piece.size >= 64 * KIB) {
        off_t offset = off_t(backing.offset) + (piece.bytes - backing.alias);
        insist(fallocate(backing.file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset,
                         off_t(piece.size)) == 0,
               "clear memory");
        return;
    }
    memcpy(piece.bytes, &pattern, pattern_size);
    for (size_t done = pattern_size; done < piece.size; done *= 2)
        memcpy(piece.bytes + done, piece.bytes, std::min(done, piece.size - done));
}

CUresult lost_memory(Stream &stream, const char *work, uint64_t address)
{
    std::ostringstream message;
    message << "memory was freed before the " << work << " to 0x" << std::hex << address << " ran";
    return fail_context(*stream.context, CUDA_ERROR_ILLEGAL_ADDRESS, message.str());
}

struct Rows {
    uint64_t address, pitch;
};

CUresult submit_copy(CUstream handle, Rows to, Rows from, size_t width, size_t height,
                     bool names_contexts = false)
{
    FIND_STREAM(stream, handle);
    if (width == 0 || height == 0) return CUDA_SUCCESS;
    for (Rows rows : {to, from})
        REQUIRE(is_valid(rows.address, (height - 1) * rows.pitch + width,
                         names_contexts ? nullptr : stream->context),
                INVALID_VALUE);
    return submit(*stream, [=](Stream &runner) {
        for (size_t row = 0; row < height; row++)
            if (!copy(to.address + row * to.pitch, from.address + row * from.pitch, width))
                return lost_memory(runner, "copy", to.address);
        return CUDA_SUCCESS;
    });
}

CUresult submit_fill(CUstream handle, uint64_t to, uint32_t pattern, size_t width, size_t count)
{
    FIND_STREAM(stream, handle);
    auto writable = [&](const Piece &piece, size_t) {
        return piece.mapping && protection(*stream->context, *piece.mapping) & PROT_WRITE;
    };
    REQUIRE(to % width == 0 && for_each_piece(to, count * width, writable), INVALID_VALUE);
    return submit(*stream, [=](Stream &runner) {
        bool filled = for_each_piece(to, count * width, [&](const Piece &piece, size_t) {
            fill(piece, pattern, width);
            return true;
        });
        return filled ? CUDA_SUCCESS : lost_memory(runner, "fill", to);
    });
}

CUresult find_rows(CUmemorytype type, const void *host, CUdeviceptr device, size_t pitch,
                   size_t width, Rows &rows)
{
    REQUIRE(type == CU_MEMORYTYPE_HOST || type == CU_MEMORYTYPE_UNIFIED ||
                (type == CU_MEMORYTYPE_DEVICE && mapping_at(device)),
            INVALID_VALUE);
    REQUIRE(pitch >= width && pitch <= INT32_MAX, INVALID_VALUE);
    rows = {type == CU_MEMORYTYPE_HOST ? uint64_t(host) : device, pitch};
    return CUDA_SUCCESS;
}
} // namespace

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
    ENTER(context);
    return submit_copy(stream, {to, 0}, {from, 0}, size, 1);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                           CUcontext from_context, size_t size, CUstream stream)
{
    ENTER(context);
    TRY(check_context(to_context));
    TRY(check_context(from_context));
    for (const Mapping *end : {mapping_at(to), mapping_at(from)})
        REQUIRE(end && end->kind != Kind::pinned, INVALID_VALUE);
    return submit_copy(stream, {to, 0}, {from, 0}, size, 1, true);
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *order, CUstream stream)
{
    ENTER(context);
    REQUIRE(order, INVALID_VALUE);
    Rows to = {}, from = {};
    TRY(find_rows(order->dstMemoryType, order->dstHost, order->dstDevice, order->dstPitch,
                  order->dstXInBytes + order->WidthInBytes, to));
    TRY(find_rows(order->srcMemoryType, order->srcHost, order->srcDevice, order->srcPitch,
                  order->srcXInBytes + order->WidthInBytes, from));
    to.address += order->dstY * to.pitch + order->dstXInBytes;
    from.address += order->srcY * from.pitch + order->srcXInBytes;
    return submit_copy(stream, to, from, order->WidthInBytes, order->Height);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char pattern, size_t count, CUstream stream)
{
    ENTER(context);
    return submit_fill(stream, to, pattern, sizeof pattern, count);
}

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short pattern, size_t count, CUstream stream)
{
    ENTER(context);
    return submit_fill(stream, to, pattern, sizeof pattern, count);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned pattern, size_t count, CUstream stream)
{
    ENTER(context);
    return submit_fill(stream, to, pattern, sizeof pattern, count);
}
