/* Calls through tables of every size, and the calls that the loader answers itself. */
#include "sandbox.h"

SUITE(dispatch);

Test(dispatch, a_shorter_table_works_and_its_missing_slots_are_unsupported)
{
    add_fake("old", "devices=g short");
    mc_device *device = default_device();
    uint64_t bytes;
    cr_assert_eq(mc_device_get(device, MC_DEVICE_TOTAL_BYTES, &bytes), MC_OK);
    cr_assert_eq(bytes, FAKE_TOTAL_BYTES);

    mc_program *program = (mc_program *)device;
    FAILS(mc_device_supports(device, MC_CAN_BUILD), MC_ERROR_UNSUPPORTED, "the old adapter");
    FAILS(mc_program_build(device, "", "", &program), MC_ERROR_UNSUPPORTED, "mc_program_build");
    cr_assert_null(program);
    cr_assert_null(mc_heap_address((mc_heap *)device));
}

Test(dispatch, a_longer_table_works_and_arguments_arrive_intact)
{
    add_fake("new", "devices=g long");
    mc_device *device = default_device();
    cr_assert_str_eq(mc_device_adapter(device), "new");
    cr_assert_eq(mc_fill_2d((mc_queue *)device, (void *)2, 3, (void *)4, 5, 6, 7), MC_OK);
    FAILS(mc_queue_wait((mc_queue *)device), MC_ERROR_UNSUPPORTED, "mc_queue_wait");
}

Test(dispatch, null_handles_are_refused_without_discovery)
{
    add_fake("bad", "crash");
    void *block = &block;
    FAILS(mc_alloc(NULL, 8, &block), MC_ERROR_INVALID_ARGUMENT, "mc_alloc: queue is NULL");
    cr_assert_null(block);
    FAILS(mc_alloc(NULL, 8, NULL), MC_ERROR_INVALID_ARGUMENT, "queue is NULL");
    FAILS(mc_event_wait(NULL), MC_ERROR_INVALID_ARGUMENT, "mc_event_wait: event is NULL");
    cr_assert_eq(mc_queue_destroy(NULL), MC_OK);
    cr_assert_eq(mc_pool_destroy(NULL), MC_OK);
    cr_assert_null(mc_heap_address(NULL));
    cr_assert_str_empty(mc_device_name(NULL));
    cr_assert_str_empty(mc_device_adapter(NULL));

    size_t count;
    FAILS(mc_device_default(NULL), MC_ERROR_INVALID_ARGUMENT, "device is NULL");
    FAILS(mc_device_list(NULL, 0, NULL), MC_ERROR_INVALID_ARGUMENT, "count is NULL");
    FAILS(mc_device_list(NULL, 1, &count), MC_ERROR_INVALID_ARGUMENT, "capacity=1");
    FAILS(mc_adapter_list(NULL, 1, &count), MC_ERROR_INVALID_ARGUMENT, "array is NULL");
}

Test(dispatch, lists_stop_at_their_capacity_and_count_everything)
{
    add_workstation();
    mc_device *devices[3] = {0};
    mc_adapter_info adapters[2] = {0};
    size_t count;
    cr_assert_eq(mc_device_list(devices, 2, &count), MC_OK);
    cr_assert(count == 6 && devices[0] == default_device() && devices[1] && !devices[2]);
    cr_assert_eq(mc_adapter_list(adapters, 1, &count), MC_OK);
    cr_assert(count == 3 && adapters[0].name && !adapters[1].name);
}

Test(dispatch, a_selected_device_is_found_by_ordinal_or_current_context)
{
    add_workstation();
    setenv("MC_ADAPTERS", "opencl:2,0;cuda", 1);
    mc_device *device;
    cr_assert_eq(mc_device_find("OpenCL", 0, &device), MC_OK);
    cr_assert_str_eq(mc_device_name(device), "opencl:0");
    cr_assert_eq(mc_device_find("cuda", MC_CURRENT_DEVICE, &device), MC_OK);
    cr_assert_str_eq(mc_device_name(device), "cuda:1");

    FAILS(mc_device_find("opencl", 1, &device), MC_ERROR_NO_DEVICE, "ordinal=1");
    cr_assert_null(device);
    FAILS(mc_device_find("opencl", MC_CURRENT_DEVICE, &device), MC_ERROR_NO_DEVICE, "is current");
    FAILS(mc_device_find("native_cpu", 0, &device), MC_ERROR_NO_DEVICE, "leaves it out");
    FAILS(mc_device_find("hip", 0, &device), MC_ERROR_NO_DEVICE, "native_cpu, cuda, opencl");
    FAILS(mc_device_find("cuda", -2, &device), MC_ERROR_INVALID_ARGUMENT, "ordinal=-2");
    FAILS(mc_device_find(NULL, 0, &device), MC_ERROR_INVALID_ARGUMENT, "adapter is NULL");
    FAILS(mc_device_find("cuda", 0, NULL), MC_ERROR_INVALID_ARGUMENT, "device is NULL");
}

Test(dispatch, statuses_have_names)
{
    cr_assert_str_eq(mc_status_name(MC_OK), "MC_OK");
    cr_assert_str_eq(mc_status_name(MC_ERROR_DEVICE), "MC_ERROR_DEVICE");
    cr_assert_str_not_empty(mc_status_name((mc_status)-1));
}
