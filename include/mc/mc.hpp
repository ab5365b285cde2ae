// Pools for C++17: std::pmr, standard containers, Thrust, libcu++ and RMM. This header includes
// none of the last three, so it goes with any version of them, in any order.
//
// These classes borrow their pool and queue, and are safe to share between threads. Allocation
// throws. Deallocation does not: a free that is refused only sets mc_last_error().
#ifndef MC_MC_HPP
#define MC_MC_HPP

#if __cplusplus < 201703L
#error "mc/mc.hpp needs C++17 or later; mc/mc.h serves older C++"
#endif

#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <new>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "mc.h"

// The C++ API.
namespace mc
{

// Any failure but exhaustion. what() is the mc_last_error() of the call.
struct error : std::runtime_error {
    // Takes this thread's last failure.
    explicit error(mc_status failure) : std::runtime_error(mc_last_error()), status(failure) {}
    mc_status status;
};

// Exhaustion, with the pool's figures in what().
class out_of_memory : public std::bad_alloc
{
  public:
    // The mc_last_error() of the call.
    const char *what() const noexcept override
    {
        return message.what();
    }

  private:
    std::runtime_error message{mc_last_error()};
};

// Throws one of the two above unless the status is MC_OK.
inline void check(mc_status status)
{
    if (status == MC_ERROR_OUT_OF_MEMORY) throw out_of_memory();
    if (status != MC_OK) throw error(status);
}

// The device of this thread's current CUDA context, or else the default one.
inline mc_device *current_device()
{
    mc_device *device;
    if (mc_device_find("cuda", MC_CURRENT_DEVICE, &device) != MC_OK)
        check(mc_device_default(&device));
    return device;
}

// Where blocks come from, and in what order: what the classes below are made of.
//
// With a queue, allocation and deallocation are in its order, and neither waits. Without one they
// are like cudaMalloc and cudaFree: a block is ready everywhere, and deallocation first waits for
// the device's queues and for CUDA's legacy default stream.
class source
{
  public:
    // The device's default pool of that kind, with no queue.
    source(mc_device *device, mc_memory_kind kind) : source(device, default_pool(device, kind)) {}

    // Any pool of the device, with no queue.
    source(mc_device *device, mc_pool *pool) : device_(device), pool_(pool)
    {
        mc_queue *legacy;
        if (mc_device_supports(device, MC_CAN_CAPTURE) != MC_OK) return;
        check(mc_queue_enter(device, nullptr, &legacy)); // makes it one of the device's queues
        check(mc_queue_leave(legacy));
    }

    // The default pool of that kind, in the order of the queue.
    source(mc_queue *queue, mc_memory_kind kind) : source(queue, default_pool(of(queue), kind)) {}

    // Any pool of the queue's device, in the order of the queue.
    source(mc_queue *queue, mc_pool *pool) : device_(of(queue)), pool_(pool), queue_(queue) {}

    // A block, also for 0 bytes: never NULL. `alignment` is a power of two.
    void *allocate(std::size_t size, std::size_t alignment) const
    {
        void *block;
        check(mc_pool_alloc(pool_, queue_, size ? size : 1, alignment, &block));
        return block;
    }

    // Frees a block that an equal source gave.
    void deallocate(void *block) const noexcept
    {
        (void)(queue_ ? mc_free(queue_, block) : mc_pool_free(pool_, block));
    }

    // Allocates in the order of a CUDA stream, which need only live until the call returns.
    void *allocate_on(void *stream, std::size_t size, std::size_t alignment) const
    {
        mc_queue *lent;
        void *block;
        check(mc_queue_enter(device_, stream, &lent));
        mc_status status = mc_pool_alloc(pool_, lent, size ? size : 1, alignment, &block);
        (void)mc_queue_leave(lent);
        check(status);
        return block;
    }

    // Frees in the order of such a stream.
    void deallocate_on(void *stream, void *block) const noexcept
    {
        mc_queue *lent;
        if (mc_queue_enter(device_, stream, &lent) != MC_OK) return;
        (void)mc_free(lent, block);
        (void)mc_queue_leave(lent);
    }

    // Sources are equal if they have the same pool and the same queue.
    friend bool operator==(const source &first, const source &second) noexcept
    {
        return first.pool_ == second.pool_ && first.queue_ == second.queue_;
    }

  private:
    static mc_device *of(mc_queue *queue)
    {
        mc_device *device;
        check(mc_queue_device(queue, &device));
        return device;
    }

    static mc_pool *default_pool(mc_device *device, mc_memory_kind kind)
    {
        mc_pool *pool;
        check(mc_pool_default(device, kind, &pool));
        return pool;
    }

    mc_device *device_;
    mc_pool *pool_;
    mc_queue *queue_ = nullptr;
};

// For std::pmr containers, which need host or shared memory. Two are equal if their sources are;
// without RTTI, each equals only itself.
class memory_resource : public std::pmr::memory_resource
{
  public:
    // Of the current device's shared memory.
    memory_resource() : from(current_device(), MC_MEMORY_SHARED) {}

    // Of that source.
    explicit memory_resource(const source &origin) noexcept : from(origin) {}

  private:
    void *do_allocate(std::size_t size, std::size_t alignment) override
    {
        return from.allocate(size, alignment);
    }

    void do_deallocate(void *block, std::size_t, std::size_t) override
    {
        from.deallocate(block);
    }

    bool do_is_equal(const std::pmr::memory_resource &other) const noexcept override
    {
#ifdef __cpp_rtti
        auto *ours = dynamic_cast<const memory_resource *>(&other);
        return ours && ours->from == from;
#else
        return this == &other;
#endif
    }

    source from;
};

// A standard allocator. With thrust::device_ptr<T> as its Pointer it serves thrust::device_vector.
template <class T, class Pointer = T *> class allocator
{
    static constexpr bool is_plain = std::is_pointer_v<Pointer>;

  public:
    using value_type = T;
    using pointer = Pointer;
    using propagate_on_container_move_assignment = std::true_type;
    using propagate_on_container_swap = std::true_type;

    // The same allocator for another type.
    template <class U> struct rebind {
        using other = allocator<U, typename std::pointer_traits<Pointer>::template rebind<U>>;
    };

    // Of the current device: its shared memory for a plain Pointer, else its device memory.
    allocator() : from(current_device(), is_plain ? MC_MEMORY_SHARED : MC_MEMORY_DEVICE) {}

    // Of that source.
    allocator(const source &origin) noexcept : from(origin) {}

    // Of the other's source.
    template <class U, class P>
    allocator(const allocator<U, P> &other) noexcept : from(other.origin())
    {
    }

    // Room for `count` objects, which are not constructed.
    pointer allocate(std::size_t count)
    {
        if (count > SIZE_MAX / sizeof(T)) throw std::bad_array_new_length();
        return pointer(static_cast<T *>(from.allocate(count * sizeof(T), alignof(T))));
    }

    // Frees a block that an equal allocator gave.
    void deallocate(pointer block, std::size_t) noexcept
    {
        if constexpr (is_plain)
            from.deallocate(block);
        else
            from.deallocate(block.get());
    }

    // Where its blocks come from.
    const source &origin() const noexcept
    {
        return from;
    }

    // Whether the sources are equal.
    template <class U, class P> bool operator==(const allocator<U, P> &other) const noexcept
    {
        return from == other.origin();
    }

    // Whether the sources differ.
    template <class U, class P> bool operator!=(const allocator<U, P> &other) const noexcept
    {
        return !(*this == other);
    }

  private:
    source from;
};

// A resource for libcu++ and RMM. Properties are those that the pool's memory has:
// cuda::mr::device_accessible, and for host and shared memory also cuda::mr::host_accessible.
// Streams may be destroyed at any time between calls.
template <class... Properties> class cuda_resource
{
    static constexpr std::size_t usual_alignment = 256;
    template <class Stream> using handle_of = decltype(std::declval<const Stream &>().get());

  public:
    // Of the current device's memory.
    cuda_resource() : from(current_device(), MC_MEMORY_DEVICE) {}

    // Of the device's default pool of that kind.
    cuda_resource(mc_device *device, mc_memory_kind kind) : from(device, kind) {}

    // Of any pool of the device.
    cuda_resource(mc_device *device, mc_pool *pool) : from(device, pool) {}

    // Allocates in the order of the stream, whose get() gives a cudaStream_t.
    template <class Stream, class = handle_of<Stream>>
    void *allocate(Stream stream, std::size_t size, std::size_t alignment = usual_alignment)
    {
        return from.allocate_on(stream.get(), size, alignment);
    }

    // Frees in the order of the stream.
    template <class Stream, class = handle_of<Stream>>
    void deallocate(Stream stream, void *block, std::size_t, std::size_t = 0) noexcept
    {
        from.deallocate_on(stream.get(), block);
    }

    // A block that is ready on every stream.
    void *allocate_sync(std::size_t size, std::size_t alignment = usual_alignment)
    {
        return from.allocate(size, alignment);
    }

    // Frees as a source with no queue does.
    void deallocate_sync(void *block, std::size_t, std::size_t = 0) noexcept
    {
        from.deallocate(block);
    }

    // allocate, as libcu++ before 3.1 names it.
    template <class Stream>
    void *allocate_async(std::size_t size, std::size_t alignment, Stream stream)
    {
        return allocate(stream, size, alignment);
    }

    // deallocate, as libcu++ before 3.1 names it.
    template <class Stream>
    void deallocate_async(void *block, std::size_t size, std::size_t, Stream stream) noexcept
    {
        deallocate(stream, block, size);
    }

    // allocate_sync, as libcu++ before 3.1 names it.
    void *allocate(std::size_t size, std::size_t alignment = usual_alignment)
    {
        return allocate_sync(size, alignment);
    }

    // deallocate_sync, as libcu++ before 3.1 names it.
    void deallocate(void *block, std::size_t size, std::size_t = 0) noexcept
    {
        deallocate_sync(block, size);
    }

    // Whether the two have one pool.
    bool operator==(const cuda_resource &other) const noexcept
    {
        return from == other.from;
    }

    // Whether their pools differ.
    bool operator!=(const cuda_resource &other) const noexcept
    {
        return !(*this == other);
    }

  private:
    source from;
};

// Tells libcu++ of each of a resource's Properties.
template <class... Properties, class Property>
constexpr std::enable_if_t<std::disjunction_v<std::is_same<Property, Properties>...>>
get_property(const cuda_resource<Properties...> &, Property) noexcept
{
}

} // namespace mc

#endif
