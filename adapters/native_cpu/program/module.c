#include "module.h"

#include <dlfcn.h>
#include <elf.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "fork.h"
#include "glue.h"
#include "memory.h"
#include "slots.h"

/* Debuggers and sanitizers read symbols through the file's descriptor, so it stays open, but not
 * where that would help a process with many programs to run out. */
#define LAST_DESCRIPTOR_TO_KEEP 255

struct mc_module {
    void *library;
    int file; /* or -1 */
    const mc_cpu_summary *program;
    mc_function *_Atomic functions; /* orders nothing: it is read only by the unload */
};

/* Orders a library's uses before those of the next at its address. So does the dynamic linker's
 * lock, but ThreadSanitizer cannot see that one. */
static atomic_uint unloads;
static _Atomic uint64_t loads; /* orders nothing */
static __thread mc_cpu_thread this_thread __attribute__((tls_model("initial-exec")));

/* A child that is forked during dlopen or dlclose hangs in its own next one. So those read-lock
 * this, and a fork write-locks it. The fork's wait is bounded, since it may come from a library's
 * constructor, which they are waiting for. */
enum { FORK_PATIENCE_SECONDS = 5 };
static pthread_rwlock_t linker = PTHREAD_RWLOCK_INITIALIZER;
static __thread bool fork_has_linker __attribute__((tls_model("initial-exec")));

static void lock_linker(void)
{
    const struct timespec deadline = {.tv_sec = time(NULL) + FORK_PATIENCE_SECONDS};
    fork_has_linker = pthread_rwlock_timedwrlock(&linker, &deadline) == 0;
}

static void unlock_linker(void)
{
    if (fork_has_linker) pthread_rwlock_unlock(&linker);
}

static void renew_linker(void)
{
    pthread_rwlock_init(&linker, NULL);
}

CPU_AT_FORK(lock_linker, unlock_linker, renew_linker)

/* Linkers write the table of sections last. */
bool cpu_is_whole_library(const mc_binary *binary)
{
    Elf64_Ehdr header;
    if (binary->size < sizeof header) return false;
    memcpy(&header, binary->bytes, sizeof header);
    return memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_type == ET_DYN &&
           header.e_shoff <= binary->size &&
           (size_t)header.e_shnum * header.e_shentsize <= binary->size - header.e_shoff;
}

/* dlopen gives the library that it has under a name, whatever file the name leads to by now. So
 * each load gets a name of its own: a serial number, spelled in steps that lead nowhere. The
 * process goes by number where it can, since "self" would mislead a debugger. */
static void name_uniquely(int file, uint64_t serial, char path[PATH_MAX])
{
    char process[32] = "self";
    ssize_t length = readlink("/proc/self", process, sizeof process - 1);
    if (length > 0) process[length] = '\0';
    char *end = path + sprintf(path, "/proc/%s/fd/", process);
    for (; serial; serial /= 2)
        end = stpcpy(end, serial % 2 ? "./" : "/");
    sprintf(end, "%d", file);
}

static mc_status load(const mc_binary *binary, mc_module *module)
{
    module->file = memfd_create("mc-program", MFD_CLOEXEC);
    if (module->file < 0) return cpu_fail_errno("create a file for the program");
    for (size_t done = 0; done < binary->size;) {
        ssize_t written = write(module->file, (char *)binary->bytes + done, binary->size - done);
        if (written < 0) return cpu_fail_errno("store the program");
        done += (size_t)written;
    }
    char path[PATH_MAX];
    uint64_t serial = atomic_fetch_add(&loads, 1) + 1;
    name_uniquely(module->file, serial, path);
    pthread_rwlock_rdlock(&linker);
    module->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    pthread_rwlock_unlock(&linker);
    (void)atomic_load(&unloads);
    if (!module->library) return kit_fail(MC_ERROR_BUILD, "cannot load the program: %s", dlerror());
    module->program = dlsym(module->library, CPU_SUMMARY_SYMBOL);
    if (!module->program)
        return kit_fail(
            MC_ERROR_BUILD,
            "cannot load the program: it was not built for this version of the adapter");
    *module->program->mc_link =
        (mc_cpu_link){(intptr_t)&this_thread - (intptr_t)mc_cpu_thread_pointer(), serial << 24};
    if (module->file > LAST_DESCRIPTOR_TO_KEEP) {
        close(module->file);
        module->file = -1;
    }
    return MC_OK;
}

mc_status cpu_module_load(CPU_UNUSED mc_context *context, const mc_binary *binary,
                          mc_module **module)
{
    if (!cpu_is_whole_library(binary))
        return kit_fail(MC_ERROR_BUILD, "the compiled program is damaged");
    mc_module *loaded = calloc(1, sizeof *loaded);
    if (!loaded) return kit_fail_host_memory();
    mc_status status = load(binary, loaded);
    if (status == MC_OK)
        *module = loaded;
    else
        cpu_module_unload(loaded);
    return status;
}

mc_status cpu_module_unload(mc_module *module)
{
    for (mc_function *function = module->functions, *next; function; function = next) {
        next = function->next;
        free(function);
    }
    unloads++;
    pthread_rwlock_rdlock(&linker);
    if (module->library) dlclose(module->library);
    pthread_rwlock_unlock(&linker);
    if (module->file >= 0) close(module->file);
    free(module);
    return MC_OK;
}

mc_status cpu_module_function(mc_module *module, const mc_signature *signature,
                              mc_function **function)
{
    char *symbol;
    if (asprintf(&symbol, CPU_ENTRY_PREFIX "%s", signature->name) < 0)
        return kit_fail_host_memory();
    mc_cpu_entry *entry = (mc_cpu_entry *)dlsym(module->library, symbol);
    free(symbol);
    if (!entry)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the preprocessor left the kernel \"%s\" out",
                        signature->name);
    mc_function *made = malloc(sizeof *made);
    if (!made) return kit_fail_host_memory();
    *made = (mc_function){entry, module->program, NULL};
    made->next = atomic_exchange(&module->functions, made);
    *function = made;
    return MC_OK;
}
