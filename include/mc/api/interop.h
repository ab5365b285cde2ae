/* Working beside code that uses CUDA or OpenCL directly. A native queue is a CUstream, which is
 * also a cudaStream_t, or a cl_command_queue. A native context is a CUcontext or a cl_context. */
#ifndef MC_API_INTEROP_H
#define MC_API_INTEROP_H

#include "types.h"

/* For mc_device_find: the device that holds the calling thread's current context. */
#define MC_CURRENT_DEVICE (-1)

/* The selected device with this adapter and MC_DEVICE_ORDINAL, which may be MC_CURRENT_DEVICE.
 * MC_ERROR_NO_DEVICE if there is none. */
MC_API mc_status mc_device_find(const char *adapter, int ordinal, mc_device **device);

/* The UUID that the driver reports; MC_ERROR_UNSUPPORTED where it reports none. */
MC_API mc_status mc_device_uuid(mc_device *device, uint8_t uuid[16]);

/* The same hardware as `device`, working in the caller's context, with pools of its own. The result
 * lives as long as the process, and the context must outlast its last use. Wrapping a context
 * again gives the same result, and wrapping the device's own context gives `device`. */
MC_API mc_status mc_device_wrap(mc_device *device, void *native_context, mc_device **wrapped);

/* The device's context, borrowed, and its CUdevice or cl_device_id. Either result may be NULL. */
MC_API mc_status mc_device_native(mc_device *device, void **native_context, void **native_device);

/* A queue over the caller's in-order queue, which belongs to the device's context and must outlive
 * the result. On CUDA, NULL is the legacy default stream, and CU_STREAM_PER_THREAD is that of the
 * thread which calls this. */
MC_API mc_status mc_queue_wrap(mc_device *device, void *native_queue, mc_queue **queue);

/* For allocator hooks, which are given CUDA streams and never told when one is destroyed. Lends a
 * queue over the stream to the calling thread until mc_queue_leave; the stream need only live that
 * long. Blocks freed on it serve later visits to that stream at once. A free records an event,
 * unless the stream is the legacy one. mc_queue_destroy and mc_use_on refuse the queue. */
MC_API mc_status mc_queue_enter(mc_device *device, void *native_queue, mc_queue **queue);

/* Ends the visit that mc_queue_enter began, on the same thread. It does not wait for its work. */
MC_API mc_status mc_queue_leave(mc_queue *queue);

/* The queue's native handle, borrowed. Work put there is in order with the queue's own. */
MC_API mc_status mc_queue_native(mc_queue *queue, void **native_queue);

#endif
