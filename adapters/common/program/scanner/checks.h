/* Stands before every program, for the checks that the scanner writes into its kernels. Each is a
 * constant expression in C, OpenCL C and CUDA, and is false or fails to compile for another type.
 */
#ifdef __cplusplus
#define MC_SCAN_TYPE(x) decltype(x)
#define MC_SCAN_IS_ADDRESS(x) (sizeof(static_cast<const volatile void *>(x)) != 0)
#else
#define MC_SCAN_TYPE(x) __typeof__(x)
#define MC_SCAN_IS_ADDRESS(x) (__builtin_classify_type(x) == __builtin_classify_type(&(x)))
#endif

#define MC_SCAN_SIZE(x, size) (sizeof(MC_SCAN_TYPE(x)) == (size))
#define MC_SCAN_POINTER(x, size) (MC_SCAN_SIZE(x, size) && MC_SCAN_IS_ADDRESS(x))
#define MC_SCAN_INTEGER(x, size) \
    (MC_SCAN_SIZE(x, size) && sizeof((x) % 2) != 0 && (MC_SCAN_TYPE(x))2 + 0 != 1)
#define MC_SCAN_SIGNED(x, size) (MC_SCAN_INTEGER(x, size) && (MC_SCAN_TYPE(x))(-1) < 1)
#define MC_SCAN_UNSIGNED(x, size) (MC_SCAN_INTEGER(x, size) && (MC_SCAN_TYPE(x))(-1) > 1)

/* A floating type keeps its size in a sum with a long and with a float. No integer does both. */
#define MC_SCAN_FLOATING(x, size) \
    (MC_SCAN_SIZE(x, size) && sizeof((x) + 1L) == (size) && sizeof((x) + 1.0f) == (size))

/* Expands the macros in `list` before `macro` counts its commas. */
#define MC_SCAN_APPLY(macro, list) macro list

#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)
#define MC_SCAN_SECOND_LONG
#else
#define MC_SCAN_SECOND_LONG long
#endif
