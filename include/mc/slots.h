/* The one list from which the table, the loader's trampolines and the slots' names are made.
 * Its order is the ABI between loader and adapters: add to the end, and never remove.
 *
 * CALL(name, handle, if_null, parameters, arguments) is the public call mc_<name>, dispatched
 * through the table of its parameter `handle`. When that is NULL, `if_null` applies:
 *     MC_REFUSE          the call fails
 *     MC_ACCEPT          the call succeeds
 *     MC_CLEAR(result)   the call fails, and sets *result to NULL
 *     MC_INTERNAL        there is no public call; mc/adapter.h has the contract
 * BACKEND(name, parameters) is a back-end slot; mc/backend.h has the types and the contracts.
 * Every slot returns an mc_status. */
#ifndef MC_SLOTS_H
#define MC_SLOTS_H

/* clang-format off */
/* Expands CALL or BACKEND for each slot, in the order of the table. */
#define MC_SLOTS(CALL, BACKEND) \
    BACKEND(discover, (const mc_discovery *discovery)) \
    BACKEND(context_supports, (mc_context *context, mc_capability capability)) \
    BACKEND(context_free_bytes, (mc_context *context, uint64_t *bytes)) \
    BACKEND(context_is_current, (mc_context *context, bool *current)) \
    BACKEND(context_wrap, (mc_context *context, void *native, mc_context **wrapped)) \
    BACKEND(context_native, (mc_context *context, void **native_context, void **native_device)) \
    BACKEND(context_enable_peer, (mc_context *context, mc_context *peer)) \
    BACKEND(raw_alloc, (mc_context *context, const mc_memory_spec *spec, size_t size, void **ptr)) \
    BACKEND(raw_free, (mc_context *context, const mc_memory_spec *spec, void *ptr, size_t size)) \
    BACKEND(raw_export, (mc_context *context, void *ptr, size_t size, mc_raw_handle *handle)) \
    BACKEND(raw_import, (mc_context *context, const mc_raw_handle *handle, size_t size, void **ptr)) \
    BACKEND(raw_close, (mc_context *context, void *ptr, size_t size)) \
    BACKEND(raw_advise, (mc_context *context, const void *ptr, size_t size, mc_advice advice)) \
    BACKEND(range_reserve, (mc_context *context, size_t size, void **base)) \
    BACKEND(range_release, (mc_context *context, void *base, size_t size)) \
    BACKEND(range_map, (mc_context *context, const mc_memory_spec *spec, void *address, size_t size, size_t piece)) \
    BACKEND(range_unmap, (mc_context *context, void *address, size_t size)) \
    BACKEND(stream_create, (mc_context *context, mc_stream **stream)) \
    BACKEND(stream_wrap, (mc_context *context, void *native, mc_stream **stream)) \
    BACKEND(stream_native, (mc_stream *stream, void **native)) \
    BACKEND(stream_destroy, (mc_stream *stream)) \
    BACKEND(stream_sync, (mc_stream *stream)) \
    BACKEND(stream_copy, (mc_stream *stream, void *to, const void *from, size_t size)) \
    BACKEND(stream_copy_2d, (mc_stream *stream, void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height)) \
    BACKEND(stream_copy_peer, (mc_stream *stream, void *to, mc_context *peer, const void *from, size_t size)) \
    BACKEND(stream_fill, (mc_stream *stream, void *to, const void *pattern, size_t pattern_size, size_t size)) \
    BACKEND(stream_prefetch, (mc_stream *stream, const void *ptr, size_t size, mc_direction direction)) \
    BACKEND(stream_launch, (mc_stream *stream, mc_function *function, size_t groups, size_t group_size, void **args)) \
    BACKEND(stream_capture_id, (mc_stream *stream, uint64_t *id)) \
    BACKEND(stream_capture_hold, (mc_stream *stream, mc_release_callback *release, void *data)) \
    BACKEND(marker_create, (mc_context *context, bool timed, mc_marker **marker)) \
    BACKEND(marker_destroy, (mc_marker *marker)) \
    BACKEND(marker_record, (mc_marker *marker, mc_stream *stream)) \
    BACKEND(marker_await, (mc_marker *marker, mc_stream *stream)) \
    BACKEND(marker_sync, (mc_marker *marker)) \
    BACKEND(marker_query, (mc_marker *marker, bool *finished)) \
    BACKEND(marker_elapsed, (mc_marker *start, mc_marker *end, double *seconds)) \
    BACKEND(compiler_identify, (mc_context *context, char *text, size_t capacity)) \
    BACKEND(compile, (mc_context *context, const mc_unit *unit, mc_binary *binary)) \
    BACKEND(module_load, (mc_context *context, const mc_binary *binary, mc_module **module)) \
    BACKEND(module_unload, (mc_module *module)) \
    BACKEND(module_function, (mc_module *module, const mc_signature *signature, mc_function **function)) \
    CALL(device_get, device, MC_REFUSE, (mc_device *device, mc_device_key key, uint64_t *value), (device, key, value)) \
    CALL(device_supports, device, MC_REFUSE, (mc_device *device, mc_capability capability), (device, capability)) \
    CALL(device_uuid, device, MC_REFUSE, (mc_device *device, uint8_t uuid[16]), (device, uuid)) \
    CALL(device_wrap, device, MC_CLEAR(wrapped), (mc_device *device, void *native_context, mc_device **wrapped), (device, native_context, wrapped)) \
    CALL(device_native, device, MC_REFUSE, (mc_device *device, void **native_context, void **native_device), (device, native_context, native_device)) \
    CALL(device_enable_peer, device, MC_REFUSE, (mc_device *device, mc_device *peer), (device, peer)) \
    CALL(queue_create, device, MC_CLEAR(queue), (mc_device *device, mc_queue **queue), (device, queue)) \
    CALL(queue_wrap, device, MC_CLEAR(queue), (mc_device *device, void *native_queue, mc_queue **queue), (device, native_queue, queue)) \
    CALL(queue_native, queue, MC_CLEAR(native_queue), (mc_queue *queue, void **native_queue), (queue, native_queue)) \
    CALL(queue_device, queue, MC_CLEAR(device), (mc_queue *queue, mc_device **device), (queue, device)) \
    CALL(queue_wait, queue, MC_REFUSE, (mc_queue *queue), (queue)) \
    CALL(queue_wait_event, queue, MC_REFUSE, (mc_queue *queue, mc_event *event), (queue, event)) \
    CALL(queue_destroy, queue, MC_ACCEPT, (mc_queue *queue), (queue)) \
    CALL(event_create, device, MC_CLEAR(event), (mc_device *device, mc_event **event), (device, event)) \
    CALL(event_destroy, event, MC_ACCEPT, (mc_event *event), (event)) \
    CALL(event_record, event, MC_REFUSE, (mc_event *event, mc_queue *queue), (event, queue)) \
    CALL(event_wait, event, MC_REFUSE, (mc_event *event), (event)) \
    CALL(event_query, event, MC_REFUSE, (mc_event *event, bool *finished), (event, finished)) \
    CALL(event_elapsed, start, MC_REFUSE, (mc_event *start, mc_event *end, double *seconds), (start, end, seconds)) \
    CALL(copy, queue, MC_REFUSE, (mc_queue *queue, void *to, const void *from, size_t size), (queue, to, from, size)) \
    CALL(copy_2d, queue, MC_REFUSE, (mc_queue *queue, void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height), (queue, to, to_pitch, from, from_pitch, width, height)) \
    CALL(copy_between, to_queue, MC_REFUSE, (mc_queue *to_queue, void *to, mc_queue *from_queue, const void *from, size_t size), (to_queue, to, from_queue, from, size)) \
    CALL(fill, queue, MC_REFUSE, (mc_queue *queue, void *to, const void *pattern, size_t pattern_size, size_t size), (queue, to, pattern, pattern_size, size)) \
    CALL(fill_2d, queue, MC_REFUSE, (mc_queue *queue, void *to, size_t pitch, const void *pattern, size_t pattern_size, size_t width, size_t height), (queue, to, pitch, pattern, pattern_size, width, height)) \
    CALL(prefetch, queue, MC_REFUSE, (mc_queue *queue, const void *ptr, size_t size, mc_direction direction), (queue, ptr, size, direction)) \
    CALL(advise, device, MC_REFUSE, (mc_device *device, const void *ptr, size_t size, mc_advice advice), (device, ptr, size, advice)) \
    CALL(memory_alloc, device, MC_CLEAR(ptr), (mc_device *device, mc_memory_kind kind, size_t size, void **ptr), (device, kind, size, ptr)) \
    CALL(memory_free, device, MC_REFUSE, (mc_device *device, void *ptr), (device, ptr)) \
    CALL(address_reserve, device, MC_CLEAR(base), (mc_device *device, size_t size, void **base), (device, size, base)) \
    CALL(address_map, device, MC_REFUSE, (mc_device *device, void *address, size_t size), (device, address, size)) \
    CALL(address_unmap, device, MC_REFUSE, (mc_device *device, void *address, size_t size), (device, address, size)) \
    CALL(address_release, device, MC_REFUSE, (mc_device *device, void *base), (device, base)) \
    CALL(program_build, device, MC_CLEAR(program), (mc_device *device, const char *source, const char *options, mc_program **program), (device, source, options, program)) \
    CALL(program_kernel, program, MC_CLEAR(kernel), (mc_program *program, const char *name, mc_kernel **kernel), (program, name, kernel)) \
    CALL(program_destroy, program, MC_ACCEPT, (mc_program *program), (program)) \
    CALL(launch, queue, MC_REFUSE, (mc_queue *queue, mc_kernel *kernel, size_t groups, size_t group_size, const mc_arg *args, size_t arg_count), (queue, kernel, groups, group_size, args, arg_count)) \
    CALL(heap_create, device, MC_CLEAR(heap), (mc_device *device, size_t size, mc_heap **heap), (device, size, heap)) \
    CALL(heap_create_with, device, MC_CLEAR(heap), (mc_device *device, const mc_heap_options *options, mc_heap **heap), (device, options, heap)) \
    CALL(heap_destroy, heap, MC_ACCEPT, (mc_heap *heap), (heap)) \
    CALL(heap_get, heap, MC_REFUSE, (mc_heap *heap, mc_heap_key key, uint64_t *value), (heap, key, value)) \
    CALL(heap_available, heap, MC_REFUSE, (mc_heap *heap, size_t block_size, uint64_t *count), (heap, block_size, count)) \
    CALL(heap_classes, heap, MC_REFUSE, (mc_heap *heap, mc_heap_class_use *classes, size_t capacity, size_t *count), (heap, classes, capacity, count)) \
    CALL(heap_walk, heap, MC_REFUSE, (mc_heap *heap, mc_heap_visitor *visit, void *data), (heap, visit, data)) \
    CALL(heap_check, heap, MC_REFUSE, (mc_heap *heap), (heap)) \
    CALL(heap_reset, heap, MC_REFUSE, (mc_heap *heap), (heap)) \
    CALL(heap_grow, heap, MC_REFUSE, (mc_heap *heap, size_t size), (heap, size)) \
    CALL(heap_snapshot_create, heap, MC_CLEAR(snapshot), (mc_heap *heap, mc_heap_snapshot **snapshot), (heap, snapshot)) \
    CALL(heap_snapshot_destroy, snapshot, MC_ACCEPT, (mc_heap_snapshot *snapshot), (snapshot)) \
    CALL(heap_snapshot_translate, snapshot, MC_CLEAR(host_ptr), (mc_heap_snapshot *snapshot, const void *device_ptr, void **host_ptr), (snapshot, device_ptr, host_ptr)) \
    CALL(alloc, queue, MC_CLEAR(ptr), (mc_queue *queue, size_t size, void **ptr), (queue, size, ptr)) \
    CALL(free, queue, MC_REFUSE, (mc_queue *queue, void *ptr), (queue, ptr)) \
    CALL(pool_default, device, MC_CLEAR(pool), (mc_device *device, mc_memory_kind kind, mc_pool **pool), (device, kind, pool)) \
    CALL(pool_create, device, MC_CLEAR(pool), (mc_device *device, mc_memory_kind kind, mc_pool **pool), (device, kind, pool)) \
    CALL(pool_destroy, pool, MC_ACCEPT, (mc_pool *pool), (pool)) \
    CALL(pool_alloc, pool, MC_CLEAR(ptr), (mc_pool *pool, mc_queue *queue, size_t size, size_t alignment, void **ptr), (pool, queue, size, alignment, ptr)) \
    CALL(pool_set, pool, MC_REFUSE, (mc_pool *pool, mc_pool_key key, uint64_t value), (pool, key, value)) \
    CALL(pool_get, pool, MC_REFUSE, (mc_pool *pool, mc_pool_key key, uint64_t *value), (pool, key, value)) \
    CALL(pool_trim, pool, MC_REFUSE, (mc_pool *pool, size_t keep_bytes), (pool, keep_bytes)) \
    CALL(pool_create_with, device, MC_CLEAR(pool), (mc_device *device, const mc_pool_options *options, mc_pool **pool), (device, options, pool)) \
    CALL(pool_calloc, pool, MC_CLEAR(ptr), (mc_pool *pool, mc_queue *queue, size_t count, size_t item_size, size_t alignment, void **ptr), (pool, queue, count, item_size, alignment, ptr)) \
    CALL(pool_realloc, pool, MC_REFUSE, (mc_pool *pool, mc_queue *queue, size_t size, size_t alignment, void **ptr), (pool, queue, size, alignment, ptr)) \
    CALL(pool_alloc_pitched, pool, MC_CLEAR(ptr), (mc_pool *pool, mc_queue *queue, size_t width, size_t height, size_t *pitch, void **ptr), (pool, queue, width, height, pitch, ptr)) \
    CALL(pool_free, pool, MC_REFUSE, (mc_pool *pool, void *ptr), (pool, ptr)) \
    CALL(pool_reserve, pool, MC_REFUSE, (mc_pool *pool, size_t size), (pool, size)) \
    CALL(pool_on_out_of_memory, pool, MC_REFUSE, (mc_pool *pool, mc_out_of_memory_callback *callback, void *data), (pool, callback, data)) \
    CALL(use_on, queue, MC_REFUSE, (mc_queue *queue, const void *ptr), (queue, ptr)) \
    CALL(block_query, device, MC_REFUSE, (mc_device *device, const void *ptr, mc_block_info *info), (device, ptr, info)) \
    CALL(usable_size, device, MC_REFUSE, (mc_device *device, const void *ptr, size_t *size), (device, ptr, size)) \
    CALL(ipc_export, device, MC_REFUSE, (mc_device *device, const void *ptr, mc_ipc_handle *handle), (device, ptr, handle)) \
    CALL(ipc_open, device, MC_CLEAR(ptr), (mc_device *device, const mc_ipc_handle *handle, void **ptr, size_t *size), (device, handle, ptr, size)) \
    CALL(ipc_close, device, MC_REFUSE, (mc_device *device, void *ptr), (device, ptr)) \
    CALL(reduce, queue, MC_REFUSE, (mc_queue *queue, mc_op op, const void *in, size_t n, void *out), (queue, op, in, n, out)) \
    CALL(transform_reduce, queue, MC_REFUSE, (mc_queue *queue, mc_map map, mc_op op, const void *in, size_t n, void *out), (queue, map, op, in, n, out)) \
    CALL(find_extreme, queue, MC_REFUSE, (mc_queue *queue, mc_op op, const void *in, size_t n, void *value, uint64_t *index), (queue, op, in, n, value, index)) \
    CALL(segmented_reduce, queue, MC_REFUSE, (mc_queue *queue, mc_op op, const void *in, size_t n, const uint64_t *offsets, size_t segments, void *out), (queue, op, in, n, offsets, segments, out)) \
    CALL(reduce_by_key, queue, MC_REFUSE, (mc_queue *queue, mc_equality equality, mc_op op, const void *keys, const void *values, size_t n, void *out_keys, void *out_values, uint64_t *count), (queue, equality, op, keys, values, n, out_keys, out_values, count)) \
    CALL(run_length_encode, queue, MC_REFUSE, (mc_queue *queue, mc_equality equality, const void *in, size_t n, void *out, uint64_t *lengths, uint64_t *count), (queue, equality, in, n, out, lengths, count)) \
    CALL(inclusive_scan, queue, MC_REFUSE, (mc_queue *queue, mc_op op, const void *in, size_t n, void *out), (queue, op, in, n, out)) \
    CALL(exclusive_scan, queue, MC_REFUSE, (mc_queue *queue, mc_op op, const void *in, size_t n, void *out), (queue, op, in, n, out)) \
    CALL(scan_with, queue, MC_REFUSE, (mc_queue *queue, mc_op op, const mc_scan_options *options, const void *in, size_t n, void *out), (queue, op, options, in, n, out)) \
    CALL(select_flagged, queue, MC_REFUSE, (mc_queue *queue, size_t item_size, const void *in, const uint8_t *flags, size_t n, void *out, uint64_t *count), (queue, item_size, in, flags, n, out, count)) \
    CALL(select_if, queue, MC_REFUSE, (mc_queue *queue, mc_predicate predicate, const void *in, size_t n, void *out, uint64_t *count), (queue, predicate, in, n, out, count)) \
    CALL(unique_by_key, queue, MC_REFUSE, (mc_queue *queue, mc_equality equality, const void *keys, const void *values, size_t value_size, size_t n, void *out_keys, void *out_values, uint64_t *count), (queue, equality, keys, values, value_size, n, out_keys, out_values, count)) \
    CALL(partition_flagged, queue, MC_REFUSE, (mc_queue *queue, size_t item_size, const void *in, const uint8_t *flags, size_t n, void *out, uint64_t *count), (queue, item_size, in, flags, n, out, count)) \
    CALL(partition_if, queue, MC_REFUSE, (mc_queue *queue, mc_predicate predicate, const void *in, size_t n, void *out, uint64_t *count), (queue, predicate, in, n, out, count)) \
    CALL(partition_three_way, queue, MC_REFUSE, (mc_queue *queue, mc_predicate first, mc_predicate second, const void *in, size_t n, void *out, uint64_t *counts), (queue, first, second, in, n, out, counts)) \
    CALL(histogram_even, queue, MC_REFUSE, (mc_queue *queue, mc_type type, const void *in, size_t n, const void *lower, const void *upper, size_t bins, uint64_t *counts), (queue, type, in, n, lower, upper, bins, counts)) \
    CALL(histogram, queue, MC_REFUSE, (mc_queue *queue, mc_type type, const void *in, size_t n, const mc_bins *channels, size_t channel_count), (queue, type, in, n, channels, channel_count)) \
    CALL(transform, queue, MC_REFUSE, (mc_queue *queue, mc_map map, const void *in, size_t n, void *out), (queue, map, in, n, out)) \
    CALL(adjacent_transform, queue, MC_REFUSE, (mc_queue *queue, mc_element element, const char *body, mc_neighbour neighbour, const void *in, size_t n, void *out), (queue, element, body, neighbour, in, n, out)) \
    CALL(copy_batch, queue, MC_REFUSE, (mc_queue *queue, const mc_batched_copy *copies, size_t count), (queue, copies, count)) \
    CALL(sort, queue, MC_REFUSE, (mc_queue *queue, mc_order order, void *keys, size_t n), (queue, order, keys, n)) \
    CALL(sort_pairs, queue, MC_REFUSE, (mc_queue *queue, mc_order order, void *keys, void *values, size_t value_size, size_t n), (queue, order, keys, values, value_size, n)) \
    CALL(segmented_sort, queue, MC_REFUSE, (mc_queue *queue, mc_order order, void *keys, void *values, size_t value_size, size_t n, const uint64_t *offsets, size_t segments), (queue, order, keys, values, value_size, n, offsets, segments)) \
    CALL(merge, queue, MC_REFUSE, (mc_queue *queue, mc_order order, mc_sequence first, mc_sequence second, size_t value_size, void *out_keys, void *out_values), (queue, order, first, second, value_size, out_keys, out_values)) \
    CALL(top_k, queue, MC_REFUSE, (mc_queue *queue, mc_order order, const void *keys, const void *values, size_t value_size, size_t n, size_t k, void *out_keys, void *out_values), (queue, order, keys, values, value_size, n, k, out_keys, out_values)) \
    BACKEND(stream_identify, (mc_context *context, void *native, uint64_t *id)) \
    BACKEND(stream_enter, (mc_stream *stream, void *native, bool is_new)) \
    BACKEND(stream_publish, (mc_stream *stream)) \
    BACKEND(stream_leave, (mc_stream *stream)) \
    CALL(queue_enter, device, MC_CLEAR(queue), (mc_device *device, void *native_queue, mc_queue **queue), (device, native_queue, queue)) \
    CALL(queue_leave, queue, MC_ACCEPT, (mc_queue *queue), (queue)) \
    BACKEND(targets_describe, (mc_targets *targets)) \
    BACKEND(target_compile, (const char *target, const mc_unit *unit, mc_binary *binary)) \
    BACKEND(context_target, (mc_context *context, size_t rank, mc_target_name *target)) \
    CALL(program_load, device, MC_CLEAR(program), (mc_device *device, const void *image, size_t size, mc_program **program), (device, image, size, program)) \
    CALL(inspect_copy, device, MC_INTERNAL, (mc_device *device, mc_queue *queue, void *to, const void *from, size_t size), (device, queue, to, from, size)) \
    CALL(inspect_address, device, MC_INTERNAL, (mc_device *device, const void *ptr, bool *pooled), (device, ptr, pooled)) \
    CALL(inspect_free, device, MC_INTERNAL, (mc_device *device, void *ptr), (device, ptr)) \
    BACKEND(context_reach, (mc_context *context, const void *ptr, mc_reach *reach)) \
    CALL(inspect_reach, device, MC_INTERNAL, (mc_device *device, mc_queue *queue, const void *ptr, mc_reach *reach), (device, queue, ptr, reach)) \
    BACKEND(stream_sync_uncaptured, (mc_stream *stream))
/* clang-format on */

#endif
