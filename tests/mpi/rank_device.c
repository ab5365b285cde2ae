/* Prints the ordinal of the device that this rank gets. */
#include <err.h>
#include <mc/mc.h>
#include <stdio.h>

int main(void)
{
    mc_device *device;
    uint64_t ordinal;
    if (mc_device_for_rank(MC_LOCAL_RANK, &device) != MC_OK ||
        mc_device_get(device, MC_DEVICE_ORDINAL, &ordinal) != MC_OK)
        errx(1, "%s", mc_last_error());
    return printf("%d\n", (int)ordinal) < 0;
}
