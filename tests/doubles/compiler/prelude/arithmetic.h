// Bit intrinsics, and the part of the C library that kernels have. The executor's own serves them.
#pragma once
#pragma GCC system_header

#define MC_SIM_FUNCTION(signature, result) \
    __forceinline__ signature \
    { \
        return result; \
    }

MC_SIM_FUNCTION(int __popc(unsigned x), __builtin_popcount(x))
MC_SIM_FUNCTION(int __popcll(unsigned long long x), __builtin_popcountll(x))
MC_SIM_FUNCTION(int __ffs(int x), __builtin_ffs(x))
MC_SIM_FUNCTION(int __ffsll(long long x), __builtin_ffsll(x))
MC_SIM_FUNCTION(int __clz(int x), x ? __builtin_clz(x) : 32)
MC_SIM_FUNCTION(int __clzll(long long x), x ? __builtin_clzll(x) : 64)
MC_SIM_FUNCTION(unsigned __umulhi(unsigned x, unsigned y), (unsigned long)x *y >> 32)
MC_SIM_FUNCTION(unsigned long long __umul64hi(unsigned long long x, unsigned long long y),
                (unsigned __int128)x *y >> 64)
MC_SIM_FUNCTION(unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift),
                ((unsigned long)high << 32 | low) << shift % 32 >> 32)
MC_SIM_FUNCTION(unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift),
                ((unsigned long)high << 32 | low) >> shift % 32)
MC_SIM_FUNCTION(int __float_as_int(float x), mc_sim::reinterpret<int>(x))
MC_SIM_FUNCTION(unsigned __float_as_uint(float x), mc_sim::reinterpret<unsigned>(x))
MC_SIM_FUNCTION(float __int_as_float(int x), mc_sim::reinterpret<float>(x))
MC_SIM_FUNCTION(float __uint_as_float(unsigned x), mc_sim::reinterpret<float>(x))
MC_SIM_FUNCTION(long long __double_as_longlong(double x), mc_sim::reinterpret<long long>(x))
MC_SIM_FUNCTION(double __longlong_as_double(long long x), mc_sim::reinterpret<double>(x))
MC_SIM_FUNCTION(bool isnan(double x), __builtin_isnan(x))
MC_SIM_FUNCTION(bool isinf(double x), __builtin_isinf(x))
MC_SIM_FUNCTION(bool isfinite(double x), __builtin_isfinite(x))
MC_SIM_FUNCTION(bool signbit(double x), __builtin_signbit(x))
template <class A, class B>
MC_SIM_FUNCTION(auto min(A a, B b), b < a ? b : a)
template <class A, class B>
MC_SIM_FUNCTION(auto max(A a, B b), b > a ? b : a)

inline unsigned long long __brevll(unsigned long long x)
{
    unsigned long long reversed = 0;
    for (int bit = 0; bit < 64; bit++)
        reversed |= (x >> bit & 1) << (63 - bit);
    return reversed;
}
MC_SIM_FUNCTION(unsigned __brev(unsigned x), __brevll(x) >> 32)

// clang-format off
#define MC_SIM_UNARY(X) \
    X(sqrt) X(cbrt) X(fabs) X(floor) X(ceil) X(trunc) X(round) X(rint) X(exp) X(exp2) X(expm1) \
    X(log) X(log2) X(log10) X(log1p) X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) X(sinh) X(cosh) \
    X(tanh) X(erf) X(erfc) X(lgamma) X(tgamma)
#define MC_SIM_BINARY(X) X(pow) X(fmin) X(fmax) X(fmod) X(atan2) X(hypot) X(copysign) X(nextafter)
// clang-format on

#define MC_SIM_DECLARE_UNARY(name) \
    extern "C" double name(double); \
    extern "C" float name##f(float); \
    MC_SIM_FUNCTION(float name(float x), name##f(x))
#define MC_SIM_DECLARE_BINARY(name) \
    extern "C" double name(double, double); \
    extern "C" float name##f(float, float); \
    MC_SIM_FUNCTION(float name(float x, float y), name##f(x, y))

MC_SIM_UNARY(MC_SIM_DECLARE_UNARY)
MC_SIM_BINARY(MC_SIM_DECLARE_BINARY)

extern "C" {
double fma(double, double, double);
float fmaf(float, float, float);
int abs(int);
void *malloc(size_t);
void free(void *);
void *memcpy(void *, const void *, size_t);
void *memset(void *, int, size_t);
int printf(const char *, ...);
}
