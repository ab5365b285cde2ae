/* A user's program. It leaves the directory it started in first, as daemons do. */
#include <stdio.h>
#include <unistd.h>

#include <mc/mc.h>

int main(void)
{
    mc_device *device;
    mc_queue *queue;
    if (chdir("/") != 0 || mc_device_default(&device) != MC_OK ||
        mc_queue_create(device, &queue) != MC_OK || mc_queue_destroy(queue) != MC_OK) {
        fprintf(stderr, "%s\n", mc_last_error());
        return 1;
    }
    puts(mc_device_adapter(device));
    return 0;
}
