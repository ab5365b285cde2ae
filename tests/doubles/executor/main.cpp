// The process that runs one context's kernels. It serves the driver on its standard input.
// Arguments: the parent's process id, and the base and size of global memory.
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <map>

#include "executor/accesses.h"
#include "executor/counters.h"
#include "executor/faults.h"
#include "executor/grid.h"

namespace
{
struct Module {
    void *library;
    int descriptor; // stays open, or the next module would get the same path
    size_t shared_bytes;
};

std::map<uint64_t, Module> modules;
std::vector<Kernel> kernels;

void place(uint64_t address, uint64_t size, int protection, int flags, int descriptor = -1,
           uint64_t offset = 0)
{
    void *wanted = reinterpret_cast<void *>(address);
    insist(mmap(wanted, size, protection, flags, descriptor, off_t(offset)) == wanted,
           "map global memory in the executor");
}

// The size of the thread-local segment of the object that was loaded last.
size_t newest_shared_bytes()
{
    auto measure = [](dl_phdr_info *object, size_t, void *result) {
        size_t &bytes = *static_cast<size_t *>(result) = 0;
        for (int index = 0; index < object->dlpi_phnum; index++)
            if (object->dlpi_phdr[index].p_type == PT_TLS) bytes = object->dlpi_phdr[index].p_memsz;
        return 0;
    };
    size_t bytes = 0;
    dl_iterate_phdr(measure, &bytes);
    return bytes;
}

void load(int descriptor, Reply &reply)
{
    void *library = dlopen(("/proc/self/fd/" + std::to_string(descriptor)).c_str(), RTLD_NOW);
    if (!library) {
        reply.result = CUDA_ERROR_INVALID_IMAGE;
        fprintf(stderr, "simulated CUDA: %s\n", dlerror());
        close(descriptor);
        return;
    }
    reply.handle = uint64_t(descriptor);
    modules[reply.handle] = {library, descriptor, newest_shared_bytes()};
}

void unload(uint64_t handle)
{
    dlclose(modules[handle].library);
    close(modules[handle].descriptor);
    modules.erase(handle);
}

// A kernel without extern "C" has an entry, but not this name.
void find(const Module &module, const std::string &name, Reply &reply)
{
    void *entry = dlsym(module.library, ("mc_sim_kernel_" + name).c_str());
    if (!entry || !dlsym(module.library, name.c_str())) {
        reply.result = CUDA_ERROR_NOT_FOUND;
        return;
    }
    reply.handle = kernels.size();
    kernels.push_back({static_cast<const KernelEntry *>(entry), module.shared_bytes});
    reply.parameters = kernels.back().entry->parameters;
}

void serve(const Request &request, int descriptor)
{
    Reply reply = {};
    switch (request.command) {
    case Command::map:
        place(request.address, request.size, request.protection, MAP_SHARED | MAP_FIXED, descriptor,
              request.offset);
        close(descriptor);
        return;
    case Command::unmap:
        place(request.address, request.size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED);
        return;
    case Command::load:
        load(descriptor, reply);
        break;
    case Command::unload:
        unload(request.module);
        break;
    case Command::find:
        find(modules[request.module], request.data, reply);
        break;
    case Command::launch:
        run_grid(request.launch, kernels[request.launch.kernel], request.data);
        reply.counters = finish_counting();
        break;
    }
    send_reply(reply);
}
} // namespace

int main(int count, char **arguments)
{
    if (count != 4) return 2;
    start_watching(pid_t(std::stol(arguments[1])));
    global_memory = {std::stoul(arguments[2]), std::stoul(arguments[3])};
    place(global_memory.base, global_memory.size, PROT_NONE,
          MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE);

    Request request = {};
    for (int descriptor = -1; receive_request(STDIN_FILENO, request, descriptor);) {
        note_request();
        serve(request, descriptor);
    }
    return 0;
}
