/* An adapter for a table that ends with queue_destroy. No page follows its table, so a loader that
 * reads past the end crashes. */
#include <mc/adapter.h>
#include <sys/mman.h>
#include <unistd.h>

_Static_assert(offsetof(mc_table, queue_destroy) + sizeof(void *) == sizeof(mc_table),
               "this file is built against a shorter table");

struct mc_device {
    const mc_table *table;
};

struct mc_queue {
    const mc_table *table;
};

static mc_device only_device;
static mc_queue only_queue;

static mc_status start(const mc_loader_services *loader)
{
    only_device.table = loader->table;
    return loader->add_device(&only_device);
}

static const char *device_name(const mc_device *device)
{
    return device == &only_device ? "short" : "foreign";
}

static mc_status queue_create(mc_device *device, mc_queue **queue)
{
    only_queue.table = device->table;
    *queue = &only_queue;
    return MC_OK;
}

static mc_status queue_destroy(mc_queue *queue)
{
    return queue == &only_queue ? MC_OK : MC_ERROR_INVALID_ARGUMENT;
}

const mc_table *mc_adapter_table(void)
{
    size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages, page, PROT_READ | PROT_WRITE) != 0) return NULL;
    mc_table *table = (mc_table *)(pages + page) - 1;
    *table = (mc_table){.size = sizeof *table,
                        .version = MC_TABLE_VERSION,
                        .name = "short",
                        .start = start,
                        .device_name = device_name,
                        .queue_create = queue_create,
                        .queue_destroy = queue_destroy};
    return table;
}
