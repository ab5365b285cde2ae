/* absent REASON: with no usable driver, the adapter loads, has no devices and gives that reason. */
#include <stdio.h>
#include <string.h>

#include <mc/mc.h>

int main(int argc, char **argv)
{
    mc_adapter_info adapters[16];
    size_t count = 0;
    if (argc != 2 || mc_adapter_list(adapters, 16, &count) != MC_OK) return 1;
    for (size_t i = 0; i < count && i < 16; i++) {
        const mc_adapter_info *cuda = &adapters[i];
        if (strcmp(cuda->name, "cuda") != 0) continue;

        mc_device *device;
        printf("%zu devices: %s\n", cuda->device_count, cuda->reason);
        return !(cuda->state == MC_ADAPTER_LOADED && cuda->device_count == 0 &&
                 strstr(cuda->reason, argv[1]) &&
                 mc_device_default(&device) == MC_ERROR_NO_DEVICE &&
                 strstr(mc_last_error(), argv[1]));
    }
    return 1;
}
