// Modules, their functions, and launches.
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "common/image.h"
#include "driver/executor.h"
#include "driver/stream.h"

struct Module {
    Context *context;
    pid_t executor; // that it is loaded into, or 0 once unloaded
    uint64_t handle;
    std::vector<CUfunction> functions;

    bool is_loaded() const
    {
        return executor && executor == context->executor;
    }
};

namespace
{
struct Function {
    std::shared_ptr<Module> module;
    std::string name;
    uint64_t handle;
    KernelParameters parameters;
};

CUresult check_image(const ImageHeader &header, int device_architecture)
{
    int built_for = int(header.architecture);
    REQUIRE(built_for <= device_architecture, NO_BINARY_FOR_GPU);
    if (header.is_ptx) {
        REQUIRE(int(header.compiler_version) <= driver_version(), UNSUPPORTED_PTX_VERSION);
        return CUDA_SUCCESS;
    }
    REQUIRE(built_for / 10 == device_architecture / 10, NO_BINARY_FOR_GPU);
    REQUIRE(int(header.compiler_version) / 1000 <= driver_version() / 1000, INVALID_IMAGE);
    return CUDA_SUCCESS;
}

Reply load(Context &context, const char *object, size_t size)
{
    int file = memfd_create("simulated CUDA module", MFD_CLOEXEC);
    insist(write(file, object, size) == ssize_t(size), "pass a module on");
    Request request = {};
    request.command = Command::load;
    Reply reply = ask_executor(context, request, file);
    close(file);
    return reply;
}

// Stands for the limit that a kernel's registers set.
uint64_t kernel_threads()
{
    return setting("KERNEL_THREADS", MAX_BLOCK_THREADS);
}

bool fits(uint3 size, uint3 limit)
{
    return size.x - 1 < limit.x && size.y - 1 < limit.y && size.z - 1 < limit.z;
}

CUresult pack_arguments(const KernelParameters &parameters, void **arguments, Request &request)
{
    size_t offset = 0;
    for (unsigned index = 0; index < parameters.count; index++) {
        size_t size = parameters.sizes[index];
        REQUIRE(arguments && arguments[index] && offset + size <= sizeof request.data,
                INVALID_VALUE);
        memcpy(request.data + offset, arguments[index], size);
        offset += round_up(size, ARGUMENT_ALIGNMENT);
    }
    return CUDA_SUCCESS;
}

void add_counters(const mc_doubles_counters &added)
{
    constexpr size_t COUNT = sizeof added / sizeof(uint64_t);
    uint64_t sums[COUNT], terms[COUNT];
    memcpy(sums, &driver().counters, sizeof sums);
    memcpy(terms, &added, sizeof terms);
    for (size_t index = 0; index < COUNT; index++)
        sums[index] += terms[index];
    memcpy(&driver().counters, sums, sizeof sums);
}

CUresult run(const Function &function, const Request &request)
{
    Context &context = *function.module->context;
    if (!function.module->is_loaded())
        return fail_context(context, CUDA_ERROR_LAUNCH_FAILED,
                            "kernel " + function.name + " was unloaded before it ran");
    Reply reply = ask_executor(context, request);
    add_counters(reply.counters);
    if (!reply.result) return CUDA_SUCCESS;
    return fail_context(context, reply.result, "kernel " + function.name + ": " + reply.message);
}
} // namespace

CUresult cuModuleLoadData(CUmodule *handle, const void *image)
{
    ENTER(context_and_no_capture);
    Context &context = *current_context();
    const auto *bytes = static_cast<const char *>(image);
    REQUIRE(handle && image, INVALID_VALUE);
    REQUIRE(strncmp(bytes, IMAGE_MAGIC, sizeof IMAGE_MAGIC) == 0, INVALID_IMAGE);
    ImageHeader header = {};
    memcpy(&header, bytes, sizeof header);
    TRY(check_image(header, architecture(context.device)));
    Reply reply = load(context, bytes + sizeof header, header.size);
    TRY(reply.result);
    Module module = {&context, context.executor, reply.handle, {}};
    return Handles<Module>::add(handle, std::make_shared<Module>(module));
}

CUresult cuModuleUnload(CUmodule handle)
{
    ENTER(context_and_no_capture);
    FIND(Module, module, handle);
    REQUIRE(module->context == current_context() && module->is_loaded(), INVALID_CONTEXT);
    Request request = {};
    request.command = Command::unload;
    request.module = module->handle;
    ask_executor(*module->context, request);
    module->executor = 0;
    for (CUfunction function : module->functions)
        Handles<Function>::remove(function);
    return Handles<Module>::remove(handle);
}

CUresult cuModuleGetFunction(CUfunction *handle, CUmodule module_handle, const char *name)
{
    ENTER(context);
    FIND(Module, module, module_handle);
    REQUIRE(module->context == current_context() && module->is_loaded(), INVALID_CONTEXT);
    Request request = {};
    REQUIRE(name && strlen(name) < sizeof request.data, INVALID_VALUE);
    request.command = Command::find;
    request.module = module->handle;
    memcpy(request.data, name, strlen(name) + 1);
    Reply reply = ask_executor(*module->context, request);
    TRY(reply.result);
    Function function = {module, name, reply.handle, reply.parameters};
    TRY(Handles<Function>::add(handle, std::make_shared<Function>(function)));
    module->functions.push_back(*handle);
    return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction handle)
{
    ENTER(context);
    FIND(Function, function, handle);
    REQUIRE(attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, INVALID_VALUE);
    return answer(value, kernel_threads());
}

CUresult cuLaunchKernel(CUfunction handle, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream_handle, void **arguments, void **extra)
{
    ENTER(context);
    FIND(Function, function, handle);
    FIND_STREAM(stream, stream_handle);
    REQUIRE(function->module->context == current_context() && stream->context == current_context(),
            INVALID_HANDLE);
    REQUIRE(shared_bytes == 0 && !extra, NOT_SUPPORTED);
    uint3 grid = {grid_x, grid_y, grid_z}, block = {block_x, block_y, block_z};
    REQUIRE(fits(grid, {INT32_MAX, 65535, 65535}) && fits(block, {1024, 1024, 64}), INVALID_VALUE);
    REQUIRE(block_x * block_y * block_z <= MAX_BLOCK_THREADS, INVALID_VALUE);
    REQUIRE(block_x * block_y * block_z <= kernel_threads(), LAUNCH_OUT_OF_RESOURCES);

    Request request = {};
    request.command = Command::launch;
    TRY(pack_arguments(function->parameters, arguments, request));
    request.launch = {function->handle, driver().launch_seeds.next(), driver().schedule, grid,
                      block};
    return submit(*stream, [function, request](Stream &) { return run(*function, request); });
}
