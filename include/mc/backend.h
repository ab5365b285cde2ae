/* The back-end slots of the table: what an adapter implements so that the kit can do the rest.
 * mc/slots.h has their parameters.
 *
 * For every slot:
 * - The kit has checked the arguments: no NULL, no size of 0, no range that wraps.
 * - It may be called from any thread, at the same time as any other slot, on one stream too, and
 *   during exit. In a forked child it works or fails; it never hangs.
 * - A failure changes nothing, and gives its cause through mc_loader_services.cause.
 * - It leaves the calling thread's driver state, such as the current context, as it was.
 * - While a stream is being captured, slots that do not name that stream keep the capture valid.
 * - Slots marked "optional" may be NULL, and then answer MC_ERROR_UNSUPPORTED.
 */
#ifndef MC_BACKEND_H
#define MC_BACKEND_H

#include "mc.h"

/* Handles, which each adapter defines for itself */

typedef struct mc_context mc_context;   /* behind a device */
typedef struct mc_stream mc_stream;     /* behind a queue */
typedef struct mc_marker mc_marker;     /* behind an event */
typedef struct mc_module mc_module;     /* behind a program */
typedef struct mc_function mc_function; /* behind a kernel */

/* Devices
 *
 * discover            Called once, or again after MC_ERROR_OUT_OF_MEMORY. Reports each device in
 *                     the driver's order, as the same context each time, and creates no driver
 *                     context and no thread. Having no driver is success, with a note.
 * context_supports    MC_OK, or MC_ERROR_UNSUPPORTED with the cause. Creates no driver context.
 * context_free_bytes  Optional.
 * context_is_current  Optional: is the calling thread's current context on this hardware?
 * context_wrap        Optional. One result per native context, which may be `context` itself.
 * context_native      Optional.
 * context_enable_peer Optional. Covers raw and mapped memory, present and future; repeats succeed.
 * context_reach       Optional, for MC_LAYERS=validate. Who can use an address, which may be any.
 */

/* From context_reach. */
typedef enum {
    MC_REACH_POSSIBLE,  /* kernels can use it, or there is no telling */
    MC_REACH_HOST_ONLY, /* it is ordinary host memory, which this device's kernels cannot use */
    MC_REACH_NOBODY     /* neither the driver nor the host has memory there */
} mc_reach;

/* What the kit must know of a device. */
typedef struct mc_device_description {
    char name[256];
    uint8_t uuid[16]; /* all zero if the driver has none */
    mc_device_type type;
    uint32_t ordinal; /* devices that cannot be used count too */
    uint32_t compute_units;
    uint32_t warp_size;
    uint32_t max_group_size;
    uint64_t max_groups; /* in one launch */
    uint64_t total_bytes;
    uint64_t max_allocation_bytes;
    uint64_t page_bytes;  /* the unit of the range slots, a power of two; 0 without them */
    bool synchronous;     /* a stream's work has finished when the slot that queues it returns */
    bool coarse_grained;  /* one allocation must not be in use on two streams at once */
    bool maps_every_kind; /* range_map takes host and shared memory too */
    bool host_memory;     /* device memory is ordinary memory of this process */
    bool shares_markers;  /* marker_await takes the markers of the adapter's other contexts too */

    /* Optional, for facts that are slow to learn. With it, the name above is empty, and the compute
     * units and the two sizes are upper bounds. It gives the exact description, which is constant.
     */
    const struct mc_device_description *(*refine)(void);

    uint64_t local_bytes; /* that a group can share; may be 0 for 48 KiB or more */
    bool lacks_double;    /* in kernels */
    bool fills_wide;      /* stream_fill takes patterns of 8 and 16 bytes too */
} mc_device_description;

/* What `discover` reports to. Valid during that call. */
typedef struct {
    mc_status (*add_device)(mc_context *context, const mc_device_description *description);
    void (*note)(const char *format, ...); /* why there is no device, or why one is unusable */
} mc_discovery;

/* Memory. Exhaustion is MC_ERROR_OUT_OF_MEMORY, whatever the driver calls it. The kit has waited
 * for queued work on whatever it frees or unmaps, and those slots allocate no host memory.
 *
 * raw_alloc      At least 256-byte aligned. Kernels may follow stored pointers into it.
 * raw_free       Gets the spec and size of the allocation.
 * raw_export     Optional. Names a whole shareable allocation for another process.
 * raw_import     Optional. Opens such a handle, which is untrusted input. Imports may repeat.
 * raw_close      Optional. Ends one import.
 * raw_advise     Optional. Memory that does not migrate is left alone.
 * range_reserve  Optional, as a set of four. Page-aligned addresses with no memory behind them.
 * range_release  Gets a whole reservation, with nothing mapped.
 * range_map      Backs whole pages, all or none, in pieces of `piece` bytes; the last may be
 *                shorter. Copies, fills and kernels may cross from one piece into the next.
 * range_unmap    Gets whole pieces, from one or more range_map calls.
 */

/* Which memory is asked for. */
typedef struct {
    mc_memory_kind kind;
    bool shareable;    /* for raw_export; needs MC_CAN_SHARE */
    bool huge_pages;   /* needs MC_CAN_PLACE */
    bool bind_to_node; /* needs MC_CAN_PLACE */
    uint32_t numa_node;
} mc_memory_spec;

/* Names an allocation for another process, in a form of the adapter's choice. */
typedef struct {
    uint8_t bytes[64];
} mc_raw_handle;

/* Streams, which run in order
 *
 * stream_create        An idle stream, in no order with the others of its context.
 * stream_wrap          Optional. Checks that the native queue is in order and of this context.
 * stream_native        Optional.
 * stream_destroy       The kit has synchronised it. A wrapped native queue stays the caller's.
 * stream_sync          Gives MC_ERROR_DEVICE after a kernel's fault.
 * stream_copy          The ranges do not overlap. Has finished with ordinary host memory on return.
 * stream_copy_2d       Optional; the kit otherwise copies row by row.
 * stream_copy_peer     Optional, and used only with `shares_markers`; the kit otherwise goes
 *                      through the host. `from` belongs to `peer`.
 * stream_fill          `pattern_size` is 1, 2 or 4, or with `fills_wide` 8 or 16, and divides
 *                      `size` and the address.
 * stream_prefetch      Optional. Memory that does not migrate is left alone.
 * stream_launch        Optional, with the programs' slots.
 *                      args[i] points at parameter i's value, and is read before the slot returns.
 * stream_capture_id    Optional. Nonzero and unique to the capture while the stream is captured.
 * stream_capture_hold  Optional. Calls `release` once the graph being captured and everything made
 *                      from it are gone and idle. That call may come on any thread, and must not
 *                      enter the driver.
 * stream_sync_uncaptured
 *                      Optional, with the two above. Waits for what slots have queued outside
 *                      captures, and keeps them valid. The kit calls it when a capture forbids
 *                      stream_sync, which must then give MC_ERROR_INVALID_ARGUMENT.
 */

/* The `release` of stream_capture_hold. */
typedef void mc_release_callback(void *data);

/* Guests: native queues that their owners may destroy between visits. Optional, all or none.
 *
 * stream_identify  A number that, with the handle, no other native queue ever has. Or
 *                  MC_LASTING_STREAM for the one that lives as long as the context.
 * stream_enter     For the calling thread, the stream, which is from stream_create, is now the
 *                  guest. One that `is_new` to the stream follows the work of the earlier ones.
 * stream_publish   For other threads, the stream now follows the guest's work so far. A visit's
 *                  marker_await does so too.
 * stream_leave     Ends the visit, whose work is published by then. MC_ERROR_INVALID_ARGUMENT
 *                  means that the thread is not the visitor, here and in stream_publish.
 */

/* From stream_identify: this native queue is never destroyed. */
#define MC_LASTING_STREAM 0

/* Markers. One that was never recorded counts as finished.
 *
 * marker_create   Only one that is `timed` need serve marker_elapsed.
 * marker_destroy  Its work may still be running.
 * marker_record   Takes a stream of its context. Allocates no host memory that it can do without.
 * marker_await    Makes later work on a stream of its context follow the latest record. The marker
 *                 may then be recorded again or destroyed.
 * marker_sync     Returns once the work before the latest record has finished.
 * marker_query    Whether that work has finished. It does not wait.
 * marker_elapsed  Both are timed, recorded and finished.
 */

/* Programs. All slots are optional, as a set.
 *
 * compiler_identify  Text that changes whenever `compile` would give another result for the same
 *                    unit: the compiler's version, the target, the adapter's own flags and code.
 *                    MC_ERROR_UNSUPPORTED if there is no compiler.
 * compile            MC_ERROR_BUILD has the compiler's log as its cause.
 * module_load        Takes what `compile` gave, in this process or another. Keeps no pointer to it.
 * module_unload      The kit has waited for its launches. Releases the module's functions.
 * module_function    Called at most once per kernel; the signature outlives the function.
 *                    MC_ERROR_INVALID_ARGUMENT if the preprocessor left the kernel out.
 */

/* What a parameter takes. */
typedef enum { MC_PARAMETER_POINTER, MC_PARAMETER_HEAP, MC_PARAMETER_SCALAR } mc_parameter_kind;

/* One parameter of a kernel. */
typedef struct {
    const char *name;
    mc_parameter_kind kind; /* pointers and heaps are passed as a void * */
    mc_type type;           /* of a scalar */
    uint32_t size;          /* of the value, in bytes */
} mc_parameter;

/* The most parameters that a kernel can have. */
#define MC_MAX_PARAMETERS 32

/* A kernel, as the kit read it from the source. */
typedef struct {
    const char *name;
    const mc_parameter *parameters;
    size_t parameter_count;
} mc_signature;

/* What to compile. Valid during the call. */
typedef struct {
    /* mc/kernel.h is already pasted in. Where the preprocessor keeps a kernel, the macro
     * MC_COMPILED_<name> is defined from there on. */
    const char *source;
    const char *const *options;
    size_t option_count;
    const mc_signature *kernels;
    size_t kernel_count;
} mc_unit;

/* Compiled code, in a form of the adapter's choice. */
typedef struct {
    void *bytes; /* from malloc; the kit frees it */
    size_t size;
} mc_binary;

/* Targets, for which mc-compile builds ahead of time. Optional, as a set. Users write a target as
 * <adapter>:<name>; the slots see the name alone. The first two must work with no device.
 * Algorithms are built for groups that share 48 KiB, and a device with less does not find them.
 *
 * targets_describe  MC_ERROR_UNSUPPORTED if there is no compiler.
 * target_compile    As `compile`, for any machine of the target. `module_load` takes the result, in
 *                   later versions of the adapter too, or refuses it.
 * context_target    The targets whose code may run on the device, from the best at `rank` 0. Past
 *                   the last, the name is empty. Needs no compiler.
 */

/* What targets_describe gives. */
typedef struct {
    const char *defaults; /* names, separated by spaces */
    mc_device_type type;  /* these two are as in the description of every device of a target */
    uint32_t max_group_size;
} mc_targets;

/* A target's name, ended by a zero byte. */
typedef struct {
    char text[32];
} mc_target_name;

#endif
