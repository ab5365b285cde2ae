#include <mc/mc.h>

const char *mc_status_name(mc_status status)
{
#define NAME(enumerator) \
    case enumerator: \
        return #enumerator;
    switch (status) {
        NAME(MC_OK)
        NAME(MC_ERROR_INVALID_ARGUMENT)
        NAME(MC_ERROR_OUT_OF_MEMORY)
        NAME(MC_ERROR_NO_DEVICE)
        NAME(MC_ERROR_UNSUPPORTED)
        NAME(MC_ERROR_BUILD)
        NAME(MC_ERROR_DEVICE)
    }
    return "an unknown status";
}

const char *mc_version(void)
{
    return LOADER_VERSION;
}
