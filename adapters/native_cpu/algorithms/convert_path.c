/* Plain loops, which the compiler turns into vector code. */
#include "convert.h"

#include "algorithms/host_half.h"

typedef int8_t I8;
typedef uint8_t U8;
typedef int16_t I16;
typedef uint16_t U16, F16, BF16;
typedef int32_t I32;
typedef uint32_t U32;
typedef int64_t I64;
typedef uint64_t U64;
typedef float F32;
typedef double F64;

/* Source, target, what is stored, and a function or cast on the way. */
/* clang-format off */
#define TO_FLOATS(EACH, from, by) EACH(from, F32, F32, by) EACH(from, F64, F64, by)
#define TO_WIDE(EACH, from) EACH(from, U64, U64, ) TO_FLOATS(EACH, from, )
#define TO_ALL(EACH, from) EACH(from, U32, U32, ) TO_WIDE(EACH, from)
#define CONVERSIONS(EACH) \
    TO_ALL(EACH, I8) TO_ALL(EACH, U8) TO_ALL(EACH, I16) TO_ALL(EACH, U16) \
    TO_WIDE(EACH, I32) TO_WIDE(EACH, U32) \
    EACH(I64, F64, F64, ) EACH(U64, F64, F64, ) EACH(F32, F64, F64, ) \
    TO_FLOATS(EACH, F16, mc_f16_to_float) TO_FLOATS(EACH, BF16, mc_bf16_to_float) \
    EACH(I8, U16, U32, (U16)) \
    EACH(U32, U8, U8, ) EACH(U32, U16, U16, ) \
    EACH(F32, F16, F16, mc_float_to_f16) EACH(F32, BF16, BF16, mc_float_to_bf16)
/* clang-format on */

#define DEFINE(from, to, stored, by) \
    static void from##_to_##to(const void *restrict in, size_t n, void *restrict out) \
    { \
        for (size_t i = 0; i < n; i++) \
            ((stored *)out)[i] = (stored)by(((const from *)in)[i]); \
    }
CONVERSIONS(DEFINE)

#define LIST(from, to, stored, by) [MC_##from][MC_##to] = from##_to_##to,
cpu_converter_table CPU_ON_PATH(cpu_converters) = {CONVERSIONS(LIST)};
