/* Launching kernels. */
#ifndef MC_API_LAUNCH_H
#define MC_API_LAUNCH_H

#include "types.h"

/* Which member of an mc_arg holds its value. */
typedef enum {
    MC_ARG_POINTER,
    MC_ARG_HEAP,
    MC_ARG_SIGNED,
    MC_ARG_UNSIGNED,
    MC_ARG_FLOAT
} mc_arg_kind;

/* One argument of a launch, for callers that cannot use MC_LAUNCH. Make it with mc_arg_pointer,
 * mc_arg_heap, mc_arg_signed, mc_arg_unsigned or mc_arg_float, which each take the value. */
typedef struct {
    mc_arg_kind kind;
    union {
        const void *pointer;
        mc_heap *heap;
        int64_t signed_value;
        uint64_t unsigned_value;
        double float_value;
    } as;
} mc_arg;

/* Queues `groups` groups of `group_size` work-items; 0 groups do nothing. Arguments are checked
 * against the kernel's signature and converted to its types. A wrong count or kind, and a number
 * that its parameter cannot hold, are refused. As in C, an integer serves a floating parameter, and
 * the integer 0 is a null pointer. */
MC_API mc_status mc_launch(mc_queue *queue, mc_kernel *kernel, size_t groups, size_t group_size,
                           const mc_arg *args, size_t arg_count);

/* MC_LAUNCH(queue, kernel, groups, group_size, args...) is mc_launch with up to 32 plain values:
 * device pointers, NULL, an mc_heap * for each mc_heap_ref, and numbers of any type. It evaluates
 * each once, and gives the mc_status. */
#define MC_LAUNCH(...) MC_LAUNCH_VALUES(__VA_ARGS__)

/* The rest of this file serves that macro. */

#define MC_DEFINE_ARG(name, type, its_kind, field) \
    MC_INLINE mc_arg name(type value) \
    { \
        mc_arg arg; \
        arg.kind = its_kind; \
        arg.as.field = value; \
        return arg; \
    }
MC_DEFINE_ARG(mc_arg_pointer, const void *, MC_ARG_POINTER, pointer)
MC_DEFINE_ARG(mc_arg_heap, mc_heap *, MC_ARG_HEAP, heap)
MC_DEFINE_ARG(mc_arg_signed, int64_t, MC_ARG_SIGNED, signed_value)
MC_DEFINE_ARG(mc_arg_unsigned, uint64_t, MC_ARG_UNSIGNED, unsigned_value)
MC_DEFINE_ARG(mc_arg_float, double, MC_ARG_FLOAT, float_value)
#undef MC_DEFINE_ARG

#ifdef __cplusplus
extern "C++" {
namespace mc_detail
{
/* clang-format off */
inline mc_arg arg(int value) { return mc_arg_signed(value); }
inline mc_arg arg(long value) { return mc_arg_signed(value); }
inline mc_arg arg(long long value) { return mc_arg_signed(value); }
inline mc_arg arg(unsigned value) { return mc_arg_unsigned(value); }
inline mc_arg arg(unsigned long value) { return mc_arg_unsigned(value); }
inline mc_arg arg(unsigned long long value) { return mc_arg_unsigned(value); }
inline mc_arg arg(double value) { return mc_arg_float(value); }
inline mc_arg arg(long double value) { return mc_arg_float(static_cast<double>(value)); }
inline mc_arg arg(mc_heap *value) { return mc_arg_heap(value); }
inline mc_arg arg(decltype(nullptr)) { return mc_arg_pointer(nullptr); }
inline mc_arg arg(const volatile void *value) { return mc_arg_pointer(const_cast<void *>(value)); }
/* clang-format on */

template <class Value, bool = __is_enum(Value)> struct plain {
    using type = Value;
};
template <class Value> struct plain<Value, true> {
    using type = __underlying_type(Value);
};

/* The int makes this the better match wherever it is one. */
template <class Value> auto checked_arg(Value value, int) -> decltype(arg(value))
{
    return arg(value);
}
template <class Value> mc_arg checked_arg(Value, long)
{
    static_assert(sizeof(Value) == 0, "MC_LAUNCH takes numbers, pointers and heaps: pass a "
                                      "structure by a pointer, and a container by its data()");
    return arg(0);
}

template <class... Values>
mc_status launch(mc_queue *queue, mc_kernel *kernel, size_t groups, size_t group_size,
                 Values... values)
{
    const mc_arg args[] = {checked_arg(static_cast<typename plain<Values>::type>(values), 0)...,
                           arg(0)};
    return mc_launch(queue, kernel, groups, group_size, args, sizeof...(values));
}
} // namespace mc_detail
}
#define MC_LAUNCH_VALUES(...) ::mc_detail::launch(__VA_ARGS__)
#else

/* A structure ends up here too. The names are the message: gcc prints one, and clang the other. */
MC_INLINE mc_arg mc_launch_takes_a_structure_only_by_pointer(const volatile void *only_by_pointer)
{
    return mc_arg_pointer((const void *)(uintptr_t)only_by_pointer);
}

/* The conditional promotes small integers, enumerations and bit-fields. Type classes from 12 up are
 * structures and unions, which it must let through. */
/* clang-format off */
#define MC_ARG(value) \
    __extension__ _Generic( \
        1 ? (value) : __builtin_choose_expr(__builtin_classify_type(value) >= 12, (value), 0), \
        int: mc_arg_signed, long: mc_arg_signed, long long: mc_arg_signed, \
        unsigned: mc_arg_unsigned, unsigned long: mc_arg_unsigned, \
        unsigned long long: mc_arg_unsigned, \
        float: mc_arg_float, double: mc_arg_float, long double: mc_arg_float, \
        mc_heap *: mc_arg_heap, default: mc_launch_takes_a_structure_only_by_pointer)(value)

/* ISO C wants something for every `...`, so the group size travels with the arguments, and a last 0
 * follows them. */
#define MC_LAUNCH_VALUES(queue, kernel, groups, ...) \
    MC_LAUNCH_COUNTED(queue, kernel, groups, MC_COUNT_ARGS(__VA_ARGS__), __VA_ARGS__, 0)
#define MC_LAUNCH_COUNTED(...) MC_LAUNCH_LISTED(__VA_ARGS__)
#define MC_LAUNCH_LISTED(queue, kernel, groups, count, group_size, ...) \
    mc_launch(queue, kernel, groups, group_size, \
              (const mc_arg[]){MC_ARGS_##count(__VA_ARGS__)}, count)

#define MC_COUNT_ARGS(...) \
    MC_PICK_COUNT(__VA_ARGS__, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, \
                  16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, 0)
#define MC_PICK_COUNT(group_size, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, \
                      a15, a16, a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, \
                      a30, a31, a32, count, ...) count
/* clang-format on */

#define MC_ARGS_0(last) mc_arg_signed(last)
#define MC_ARGS_1(first, ...) MC_ARG(first), MC_ARGS_0(__VA_ARGS__)
#define MC_ARGS_2(first, ...) MC_ARG(first), MC_ARGS_1(__VA_ARGS__)
#define MC_ARGS_3(first, ...) MC_ARG(first), MC_ARGS_2(__VA_ARGS__)
#define MC_ARGS_4(first, ...) MC_ARG(first), MC_ARGS_3(__VA_ARGS__)
#define MC_ARGS_5(first, ...) MC_ARG(first), MC_ARGS_4(__VA_ARGS__)
#define MC_ARGS_6(first, ...) MC_ARG(first), MC_ARGS_5(__VA_ARGS__)
#define MC_ARGS_7(first, ...) MC_ARG(first), MC_ARGS_6(__VA_ARGS__)
#define MC_ARGS_8(first, ...) MC_ARG(first), MC_ARGS_7(__VA_ARGS__)
#define MC_ARGS_9(first, ...) MC_ARG(first), MC_ARGS_8(__VA_ARGS__)
#define MC_ARGS_10(first, ...) MC_ARG(first), MC_ARGS_9(__VA_ARGS__)
#define MC_ARGS_11(first, ...) MC_ARG(first), MC_ARGS_10(__VA_ARGS__)
#define MC_ARGS_12(first, ...) MC_ARG(first), MC_ARGS_11(__VA_ARGS__)
#define MC_ARGS_13(first, ...) MC_ARG(first), MC_ARGS_12(__VA_ARGS__)
#define MC_ARGS_14(first, ...) MC_ARG(first), MC_ARGS_13(__VA_ARGS__)
#define MC_ARGS_15(first, ...) MC_ARG(first), MC_ARGS_14(__VA_ARGS__)
#define MC_ARGS_16(first, ...) MC_ARG(first), MC_ARGS_15(__VA_ARGS__)
#define MC_ARGS_17(first, ...) MC_ARG(first), MC_ARGS_16(__VA_ARGS__)
#define MC_ARGS_18(first, ...) MC_ARG(first), MC_ARGS_17(__VA_ARGS__)
#define MC_ARGS_19(first, ...) MC_ARG(first), MC_ARGS_18(__VA_ARGS__)
#define MC_ARGS_20(first, ...) MC_ARG(first), MC_ARGS_19(__VA_ARGS__)
#define MC_ARGS_21(first, ...) MC_ARG(first), MC_ARGS_20(__VA_ARGS__)
#define MC_ARGS_22(first, ...) MC_ARG(first), MC_ARGS_21(__VA_ARGS__)
#define MC_ARGS_23(first, ...) MC_ARG(first), MC_ARGS_22(__VA_ARGS__)
#define MC_ARGS_24(first, ...) MC_ARG(first), MC_ARGS_23(__VA_ARGS__)
#define MC_ARGS_25(first, ...) MC_ARG(first), MC_ARGS_24(__VA_ARGS__)
#define MC_ARGS_26(first, ...) MC_ARG(first), MC_ARGS_25(__VA_ARGS__)
#define MC_ARGS_27(first, ...) MC_ARG(first), MC_ARGS_26(__VA_ARGS__)
#define MC_ARGS_28(first, ...) MC_ARG(first), MC_ARGS_27(__VA_ARGS__)
#define MC_ARGS_29(first, ...) MC_ARG(first), MC_ARGS_28(__VA_ARGS__)
#define MC_ARGS_30(first, ...) MC_ARG(first), MC_ARGS_29(__VA_ARGS__)
#define MC_ARGS_31(first, ...) MC_ARG(first), MC_ARGS_30(__VA_ARGS__)
#define MC_ARGS_32(first, ...) MC_ARG(first), MC_ARGS_31(__VA_ARGS__)
#endif

#endif
