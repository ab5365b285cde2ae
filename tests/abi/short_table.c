/* Today's loader on short_adapter.c: its slots work, and the later ones are unsupported. */
#include <err.h>
#include <mc/mc.h>
#include <string.h>

#define EXPECT(condition) ((condition) ? (void)0 : errx(1, "%s: %s", #condition, mc_last_error()))

int main(void)
{
    mc_device *device;
    mc_queue *queue;
    EXPECT(mc_device_default(&device) == MC_OK);
    EXPECT(strcmp(mc_device_name(device), "short") == 0);
    EXPECT(mc_queue_create(device, &queue) == MC_OK);

    mc_event *first_missing;
    void *block = &block;
    EXPECT(mc_event_create(device, &first_missing) == MC_ERROR_UNSUPPORTED);
    EXPECT(mc_alloc(queue, 1, &block) == MC_ERROR_UNSUPPORTED && !block);
    EXPECT(strstr(mc_last_error(), "the short adapter does not have this call"));

    EXPECT(mc_queue_destroy(queue) == MC_OK);
    return 0;
}
