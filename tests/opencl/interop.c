/* The library inside a context and a queue that the caller made. */
#include "common.h"

static mc_device *own_device;
static cl_device_id id;
static cl_context context;
static cl_command_queue commands;

static cl_command_queue new_queue(cl_context owner, cl_queue_properties flags)
{
    const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, flags, 0};
    cl_int code;
    cl_command_queue created = clCreateCommandQueueWithProperties(owner, id, properties, &code);
    CL(code);
    return created;
}

/* The fixture's device and queue become wrapped ones. */
static void wrap_own_objects(void)
{
    cl_int code;
    OK(mc_device_default(&own_device));
    OK(mc_device_native(own_device, NULL, (void **)&id));
    context = clCreateContext(NULL, 1, &id, NULL, NULL, &code);
    CL(code);
    commands = new_queue(context, 0);
    OK(mc_device_wrap(own_device, context, &device));
    OK(mc_queue_wrap(device, commands, &queue));
}

/* The caller's objects are still the caller's. */
static void release_own_objects(void)
{
    close_device();
    CL(clFinish(commands));
    CL(clReleaseCommandQueue(commands));
    CL(clReleaseContext(context));
}

TestSuite(interop, .init = wrap_own_objects, .fini = release_own_objects);

/* Holds back later work on the caller's queue. */
static cl_event close_gate(void)
{
    cl_event gate = clCreateUserEvent(context, NULL);
    CL(clEnqueueBarrierWithWaitList(commands, 1, &gate, NULL));
    return gate;
}

static void open_gate(cl_event gate)
{
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CL(clReleaseEvent(gate));
}

Test(interop, each_context_has_one_device_and_gives_its_handles_back)
{
    void *native_context, *native_device, *native_queue;
    mc_device *again;
    OK(mc_device_native(device, &native_context, &native_device));
    OK(mc_queue_native(queue, &native_queue));
    cr_assert(native_context == context && native_device == id && native_queue == commands);
    OK(mc_device_wrap(own_device, context, &again));
    cr_assert(again == device && device != own_device);
    OK(mc_device_native(own_device, &native_context, NULL));
    OK(mc_device_wrap(device, native_context, &again));
    cr_assert_eq(again, own_device);
}

Test(interop, unfit_contexts_and_queues_are_refused)
{
    mc_device *no_device;
    mc_queue *no_queue;
    cl_command_queue unordered = new_queue(context, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    FAILS(mc_device_wrap(own_device, NULL, &no_device), MC_ERROR_INVALID_ARGUMENT, "NULL");
    FAILS(mc_queue_wrap(device, NULL, &no_queue), MC_ERROR_INVALID_ARGUMENT, "NULL");
    FAILS(mc_queue_wrap(device, unordered, &no_queue), MC_ERROR_INVALID_ARGUMENT, "out of order");
    FAILS(mc_queue_wrap(own_device, commands, &no_queue), MC_ERROR_INVALID_ARGUMENT,
          "another context");
    CL(clReleaseCommandQueue(unordered));
}

Test(interop, the_caller_s_commands_work_on_pool_blocks_in_order)
{
    uint32_t *block, value = 40;
    OK(mc_alloc(queue, sizeof *block, (void **)&block));
    CL(clEnqueueSVMMemFill(commands, block, &value, sizeof value, sizeof value, 0, NULL, NULL));
    OK(MC_LAUNCH(queue, build_add(), 1, 1, block, 2));
    CL(clEnqueueSVMMemcpy(commands, CL_TRUE, &value, block, sizeof value, 0, NULL, NULL));
    cr_assert_eq(value, 42);
    OK(mc_free(queue, block));
}

Test(interop, the_caller_s_own_svm_serves_fills_kernels_and_copies)
{
    uint32_t *theirs = clSVMAlloc(context, CL_MEM_READ_WRITE, 8, 0), *ours = device_block(8);
    OK(mc_fill(queue, theirs, &(uint32_t){5}, 4, 8));
    OK(MC_LAUNCH(queue, build_add(), 1, 1, theirs + 1, 2));
    OK(mc_copy(queue, ours, theirs, 8));
    cr_assert_eq(word_at(ours), 5);
    cr_assert_eq(word_at(ours + 1), 7);
    cr_assert_eq(word_at(theirs + 1), 7);
    clSVMFree(context, theirs);
}

Test(interop, copies_within_the_library_s_memory_and_other_queues_follow_a_held_queue)
{
    uint32_t *pinned, *block = device_block(8);
    mc_queue *follower;
    mc_event *copied;
    bool finished;
    OK(mc_memory_alloc(device, MC_MEMORY_HOST, 8, (void **)&pinned));
    OK(mc_queue_create(device, &follower));
    OK(mc_event_create(device, &copied));

    cl_event gate = close_gate();
    OK(mc_copy(queue, block, pinned, 4)); /* would never return if it waited */
    OK(mc_event_record(copied, queue));
    OK(mc_queue_wait_event(follower, copied));
    OK(mc_copy(follower, pinned + 1, block, 4));
    OK(mc_event_query(copied, &finished));
    cr_assert_not(finished);
    pinned[0] = 9;
    open_gate(gate);
    OK(mc_queue_destroy(follower));
    cr_assert_eq(pinned[1], 9);
    OK(mc_event_destroy(copied));
    OK(mc_memory_free(device, pinned));
}

static mc_status time_on(mc_queue *timed)
{
    mc_event *start, *end;
    double seconds;
    OK(mc_event_create(device, &start));
    OK(mc_event_create(device, &end));
    OK(mc_event_record(start, timed));
    OK(mc_event_record(end, timed));
    mc_status status = mc_event_elapsed(start, end, &seconds);
    OK(mc_event_destroy(start));
    OK(mc_event_destroy(end));
    return status;
}

Test(interop, timing_needs_a_queue_that_profiles)
{
    mc_queue *wrapped;
    cl_command_queue profiling = new_queue(context, CL_QUEUE_PROFILING_ENABLE);
    OK(mc_queue_wrap(device, profiling, &wrapped));
    OK(time_on(wrapped));
    FAILS(time_on(queue), MC_ERROR_UNSUPPORTED, "CL_QUEUE_PROFILING_ENABLE");
    OK(mc_queue_destroy(wrapped));
    CL(clReleaseCommandQueue(profiling));
}
