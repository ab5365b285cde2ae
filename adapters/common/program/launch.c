/* Checks a launch against its kernel's signature, and converts the arguments. */
#include <inttypes.h>
#include <math.h>

#include "heap/heap.h"
#include "program/program.h"

/* A narrow integer is read from the start of `integer`. */
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the host must be little-endian");

typedef union {
    void *pointer;
    uint64_t integer;
    float single;
    double real;
} parameter_value;

__attribute__((cold)) static mc_status refuse_kind(const mc_arg *arg, const char *wanted)
{
    static const char *const kinds[] = {
        [MC_ARG_POINTER] = "a pointer",
        [MC_ARG_HEAP] = "an mc_heap *",
        [MC_ARG_SIGNED] = "an integer",
        [MC_ARG_UNSIGNED] = "an integer",
        [MC_ARG_FLOAT] = "a floating-point number",
    };
    return kit_fail(MC_ERROR_INVALID_ARGUMENT, "it takes %s, and got %s", wanted,
                    (unsigned)arg->kind < KIT_COUNT(kinds) ? kinds[arg->kind] : "no mc_arg_kind");
}

static bool is_integer(const mc_arg *arg)
{
    return arg->kind == MC_ARG_SIGNED || arg->kind == MC_ARG_UNSIGNED;
}

/* C++ makes an integer of NULL. */
static mc_status convert_pointer(const mc_arg *arg, parameter_value *value)
{
    if (arg->kind != MC_ARG_POINTER && !(is_integer(arg) && arg->as.unsigned_value == 0))
        return refuse_kind(arg, "a pointer");
    value->pointer = (void *)arg->as.pointer;
    return MC_OK;
}

static mc_status convert_heap(const mc_arg *arg, mc_queue *queue, parameter_value *value)
{
    if (arg->kind != MC_ARG_HEAP) return refuse_kind(arg, "an mc_heap *");
    if (!arg->as.heap) return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the heap is NULL");
    return kit_heap_argument(arg->as.heap, queue, &value->pointer);
}

static mc_status convert_integer(const mc_arg *arg, kit_range range, parameter_value *value)
{
    if (!is_integer(arg)) return refuse_kind(arg, "an integer");
    bool negative = arg->kind == MC_ARG_SIGNED && arg->as.signed_value < 0;
    value->integer = arg->as.unsigned_value;
    if (negative ? arg->as.signed_value >= range.lowest : value->integer <= range.highest)
        return MC_OK;
    return kit_fail(MC_ERROR_INVALID_ARGUMENT,
                    "%s%" PRIu64 " is outside its range, %" PRId64 " to %" PRIu64,
                    negative ? "-" : "", negative ? -value->integer : value->integer, range.lowest,
                    range.highest);
}

/* Integers go straight to the parameter's type, so that they are rounded once. */
static mc_status convert_floating(const mc_arg *arg, bool single, parameter_value *value)
{
    if (arg->kind == MC_ARG_SIGNED)
        *value = single ? (parameter_value){.single = (float)arg->as.signed_value}
                        : (parameter_value){.real = (double)arg->as.signed_value};
    else if (arg->kind == MC_ARG_UNSIGNED)
        *value = single ? (parameter_value){.single = (float)arg->as.unsigned_value}
                        : (parameter_value){.real = (double)arg->as.unsigned_value};
    else if (arg->kind != MC_ARG_FLOAT)
        return refuse_kind(arg, "a number");
    else if (!single)
        value->real = arg->as.float_value;
    else if (isinf(value->single = (float)arg->as.float_value) && !isinf(arg->as.float_value))
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "%g is outside the range of float",
                        arg->as.float_value);
    return MC_OK;
}

static mc_status convert(const mc_arg *arg, const kit_scanned_kernel *kernel, size_t index,
                         mc_queue *queue, parameter_value *value)
{
    const mc_parameter *parameter = &kernel->parameters[index];
    if (parameter->kind == MC_PARAMETER_POINTER) return convert_pointer(arg, value);
    if (parameter->kind == MC_PARAMETER_HEAP) return convert_heap(arg, queue, value);
    if (parameter->type == MC_F32 || parameter->type == MC_F64)
        return convert_floating(arg, parameter->type == MC_F32, value);
    return convert_integer(arg, kernel->ranges[index], value);
}

static mc_status check_shape(const mc_device_description *limits, size_t groups, size_t group_size)
{
    size_t items;
    if (group_size == 0 || group_size > limits->max_group_size)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the group size must be from 1 to %" PRIu32,
                        limits->max_group_size);
    if (groups > limits->max_groups)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "one launch has at most %" PRIu64 " groups",
                        limits->max_groups);
    if (__builtin_mul_overflow(groups, group_size, &items))
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "so many groups overflow the work-item ids");
    return MC_OK;
}

static mc_status launch(mc_queue *queue, mc_kernel *kernel, size_t groups, size_t group_size,
                        const mc_arg *args, size_t arg_count)
{
    KIT_REQUIRE(kernel);
    if (!kit_owns(kernel) || kernel->device != queue->device)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the kernel was built for another device");
    KIT_TRY(check_shape(&queue->device->description, groups, group_size));
    const kit_scanned_kernel *scanned = kernel->scanned;
    if (arg_count != scanned->parameter_count)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the kernel takes %zu argument%s, and got %zu",
                        scanned->parameter_count, scanned->parameter_count == 1 ? "" : "s",
                        arg_count);
    if (arg_count) KIT_REQUIRE(args);

    parameter_value values[MC_MAX_PARAMETERS];
    void *addresses[MC_MAX_PARAMETERS];
    for (size_t i = 0; i < arg_count; i++) {
        addresses[i] = &values[i];
        mc_status status = convert(&args[i], scanned, i, queue, &values[i]);
        if (status != MC_OK)
            return kit_fail(status, "parameter %zu (%s): %s", i + 1, scanned->parameters[i].name,
                            kit_cause());
    }
    if (groups == 0) return MC_OK;
    return kit_backend.stream_launch(queue->stream, kernel->function, groups, group_size,
                                     addresses);
}

mc_status kit_launch(mc_queue *queue, mc_kernel *kernel, size_t groups, size_t group_size,
                     const mc_arg *args, size_t arg_count)
{
    return kit_finish(launch(queue, kernel, groups, group_size, args, arg_count),
                      "mc_launch(kernel=%s, groups=%zu, group_size=%zu)",
                      kernel && kit_owns(kernel) ? kernel->scanned->name : "?", groups, group_size);
}
