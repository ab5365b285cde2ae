/* Somebody else's library, linked to the system's loader. */
#include <mc/mc.h>

static mc_queue *queue;

/* Allocates and frees on a queue that it keeps. Gives the error, or an empty text. */
MC_API const char *neighbour_work(void)
{
    mc_device *device;
    mc_pool *pool;
    void *block;
    bool worked = mc_device_find("native_cpu", 0, &device) == MC_OK &&
                  (queue || mc_queue_create(device, &queue) == MC_OK) &&
                  mc_pool_default(device, MC_MEMORY_DEVICE, &pool) == MC_OK &&
                  mc_pool_alloc(pool, queue, 1 << 21, 0, &block) == MC_OK &&
                  mc_free(queue, block) == MC_OK;
    return worked ? "" : mc_last_error();
}
