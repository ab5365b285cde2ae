/* IPC handles on the native CPU, whose adapter is linked in. An input is the damage to a sound
 * handle, by exclusive or. If its first byte is odd, the checksum is made to fit the damage. */
#include <mc/adapter.h>
#include <unistd.h>

#include "fuzz.h"

/* Places in a handle. */
enum { SIZE_AT = 48, PROCESS_AT = 72, CHECKSUM_AT = 120 };

static const mc_table *table;
static mc_device *device;
static mc_ipc_handle sound;
static size_t sound_size;

static void ignore(const char *format, va_list values)
{
    (void)format, (void)values;
}

static void ignore_log(mc_log_level level, const char *format, va_list values)
{
    (void)level, (void)format, (void)values;
}

static const char *no_cause(void)
{
    return "";
}

static mc_status take_device(mc_device *found)
{
    device = found;
    return MC_OK;
}

static int free_descriptor(void)
{
    int descriptor = dup(STDERR_FILENO);
    close(descriptor);
    return descriptor;
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    static mc_loader_services loader = {sizeof loader, NULL,       ignore,      no_cause,
                                        ignore,        ignore_log, take_device, ignore};
    static mc_pool *pool;
    void *block;
    loader.table = table = mc_adapter_table();
    FUZZ_CHECK(table->start(&loader) == MC_OK);
    FUZZ_CHECK(!table->pool_create_with(device, &(mc_pool_options){.shareable = true}, &pool));
    FUZZ_CHECK(table->pool_alloc(pool, NULL, 4096, 0, &block) == MC_OK);
    *(char *)block = 'x';
    FUZZ_CHECK(table->ipc_export(device, block, &sound) == MC_OK);
    memcpy(&sound_size, sound.bytes + SIZE_AT, sizeof sound_size);
    FUZZ_CHECK(sound_size == 4096 && !memcmp(sound.bytes + PROCESS_AT, &(pid_t){getpid()}, 4));
    return 0;
}

static void mend_checksum(mc_ipc_handle *handle)
{
    uint64_t sum = 0xCBF29CE484222325;
    for (size_t i = 0; i < CHECKSUM_AT; i++)
        sum = (sum ^ handle->bytes[i]) * 0x100000001B3;
    memcpy(handle->bytes + CHECKSUM_AT, &sum, sizeof sum);
}

/* A changed process id becomes negative, so that no handle names another process. */
static mc_ipc_handle damage(const uint8_t *mask, size_t size)
{
    mc_ipc_handle handle = sound;
    for (size_t i = 0; i < size && i < sizeof handle; i++)
        handle.bytes[i] ^= mask[i];
    if (memcmp(handle.bytes + PROCESS_AT, sound.bytes + PROCESS_AT, sizeof(pid_t)) != 0)
        handle.bytes[PROCESS_AT + 3] |= 0x80;
    return handle;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0) return 0;
    mc_ipc_handle handle = damage(data + 1, size - 1);
    bool mended = data[0] % 2;
    if (mended) mend_checksum(&handle);
    bool is_sound = memcmp(&handle, &sound, sizeof sound) == 0;
    int first_free_descriptor = free_descriptor();

    void *block = &handle;
    size_t block_size;
    mc_status status = table->ipc_open(device, &handle, &block, &block_size);
    if (status == MC_OK) {
        const volatile char *bytes = block;
        FUZZ_CHECK(is_sound ? bytes[0] == 'x' && block_size == sound_size : mended);
        (void)bytes[0], (void)bytes[block_size - 1]; /* all that it promises is mapped */
        FUZZ_CHECK(table->ipc_close(device, block) == MC_OK);
    } else {
        FUZZ_CHECK(!is_sound && !block && status == MC_ERROR_INVALID_ARGUMENT);
    }
    FUZZ_CHECK(free_descriptor() == first_free_descriptor);
    return 0;
}
