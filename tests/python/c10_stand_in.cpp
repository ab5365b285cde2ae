// The two exceptions and the current stream of PyTorch's libc10, and a caller of hooks that catches
// as PyTorch does. test_torch.py makes sure of the same with the real library.
#include <cstdint>
#include <exception>
#include <string>

#pragma GCC visibility push(default)

namespace c10
{

struct SourceLocation {
    const char *function, *file;
    uint32_t line;
};

class Error : public std::exception
{
  public:
    Error(SourceLocation, std::string text);
    const char *what() const noexcept override
    {
        return message.c_str();
    }

  private:
    std::string message;
};

Error::Error(SourceLocation, std::string text) : message(std::move(text)) {}

class OutOfMemoryError : public Error
{
};

namespace cuda
{

struct CUDAStream {
    int8_t device_type, ordinal;
    int64_t id;
    void *stream() const;
};

static thread_local int64_t current;

void *CUDAStream::stream() const
{
    return reinterpret_cast<void *>(id & ~int64_t{1});
}

CUDAStream getCurrentCUDAStream(int8_t ordinal)
{
    return {1, ordinal, current};
}

} // namespace cuda
} // namespace c10

extern "C" void set_current_stream(int64_t handle, bool is_external)
{
    c10::cuda::current = is_external ? handle : handle | 1;
}

using hook = uintptr_t(uintptr_t, uintptr_t, uintptr_t, uintptr_t);

// Gives what was thrown, or NULL.
extern "C" const char *call_hook(hook *function, const uintptr_t *arguments, uintptr_t *result)
{
    static thread_local std::string caught;
    try {
        *result = function(arguments[0], arguments[1], arguments[2], arguments[3]);
        return nullptr;
    } catch (const c10::OutOfMemoryError &error) {
        caught = std::string("OutOfMemoryError: ") + error.what();
    } catch (const c10::Error &error) {
        caught = std::string("Error: ") + error.what();
    }
    return caught.c_str();
}

#pragma GCC visibility pop
