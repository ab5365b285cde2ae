/* Plain loops, which the compiler turns into vector code. */
#include "narrow.h"

#define DEFINE(name, item, accumulator, step, start) \
    static uint64_t name(const void *in, size_t n) \
    { \
        const item *items = in; \
        accumulator total = start; \
        for (size_t i = 0; i < n; i++) \
            total = (accumulator)step(total, items[i]); \
        return (uint64_t)total; \
    }

#define SUM(a, b) ((a) + (b))
#define MIN(a, b) ((b) < (a) ? (b) : (a))
#define MAX(a, b) ((a) < (b) ? (b) : (a))

#define DEFINE_WIDE(name, type) DEFINE(wide_sum_##name, type, uint64_t, SUM, 0)
#define DEFINE_ALL(name, type) \
    DEFINE(min_##name, type, type, MIN, *items) \
    DEFINE(max_##name, type, type, MAX, *items) \
    DEFINE_WIDE(name, type)
DEFINE_ALL(i8, int8_t)
DEFINE_ALL(u8, uint8_t)
DEFINE_ALL(i16, int16_t)
DEFINE_ALL(u16, uint16_t)
DEFINE_WIDE(i32, int32_t)
DEFINE_WIDE(u32, uint32_t)
DEFINE(sum_8, uint8_t, uint8_t, SUM, 0)
DEFINE(sum_16, uint16_t, uint16_t, SUM, 0)

_Static_assert(MC_I8 == 0 && MC_U16 == 3 && MC_U32 == 5, "the rows are in the order of the types");
cpu_reducer_table CPU_ON_PATH(cpu_reducers) = {
    {[MC_OP_SUM] = {sum_8, sum_8, sum_16, sum_16},
     [MC_OP_MIN] = {min_i8, min_u8, min_i16, min_u16},
     [MC_OP_MAX] = {max_i8, max_u8, max_i16, max_u16}},
    {wide_sum_i8, wide_sum_u8, wide_sum_i16, wide_sum_u16, wide_sum_i32, wide_sum_u32},
};
