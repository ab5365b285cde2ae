/* Native handles, as far as they can be used with no driver's header. */
#include <string.h>

#include "slow.h"

SUITE(interop);

Test(interop, a_uuid_is_real_or_unsupported)
{
    static const uint8_t zeros[16];
    uint8_t uuid[16] = {0};
    mc_status status = mc_device_uuid(device, uuid);
    cr_assert_eq(status, memcmp(uuid, zeros, sizeof uuid) != 0 ? MC_OK : MC_ERROR_UNSUPPORTED);
    if (adapter_is("cuda")) OK(status);
    FAILS(mc_device_uuid(device, NULL), MC_ERROR_INVALID_ARGUMENT, "uuid is NULL");
}

Test(interop, wrapping_a_devices_own_context_gives_the_device)
{
    void *context = &context;
    mc_device *wrapped = device;
    FAILS(mc_device_wrap(device, NULL, &wrapped), MC_ERROR_INVALID_ARGUMENT, "native_context");
    cr_assert_null(wrapped);
    if (!supports(MC_CAN_WRAP)) {
        cr_assert_eq(mc_device_wrap(device, context, &wrapped), MC_ERROR_UNSUPPORTED);
        cr_assert_eq(mc_device_native(device, &context, NULL), MC_ERROR_UNSUPPORTED);
        cr_assert_null(context);
        return;
    }
    OK(mc_device_native(device, NULL, NULL));
    OK(mc_device_native(device, &context, NULL));
    OK(mc_device_wrap(device, context, &wrapped));
    cr_assert_eq(wrapped, device);
}

Test(interop, two_queues_over_one_native_queue_are_in_order)
{
    void *native;
    cr_assert_eq(mc_queue_native(queue, &native),
                 supports(MC_CAN_WRAP) ? MC_OK : MC_ERROR_UNSUPPORTED);
    if (!supports(MC_CAN_WRAP)) return;

    mc_program *program = build_slow_store(device);
    uint32_t *word = device_block(sizeof *word);
    mc_queue *wrapped;
    OK(mc_queue_wrap(device, native, &wrapped));
    store_slowly(queue, program, word, 1);
    cr_assert_eq(read_word(wrapped, word), 1);
    OK(mc_queue_destroy(wrapped));
    store_slowly(queue, program, word, 2);
    cr_assert_eq(read_word(queue, word), 2, "the native queue outlives its wrapper");
    OK(mc_program_destroy(program));
}
