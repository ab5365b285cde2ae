/* What each public call does with memory and with the lives of handles. Every CALL of mc/slots.h
 * needs its RULE here, or entries.c does not compile.
 *
 * A rule is C statements. It sees the call's parameters, with the adapter's handles in them, and
 * the call as `self`. Unless it answers the call, that goes on to the adapter. */
#ifndef LOADER_LAYERS_RULES_H
#define LOADER_LAYERS_RULES_H

#include "access.h"
#include "allocation.h"
#include "objects.h"
#include "ranges.h"

/* The call touches no memory of the device, and ends nothing. */
#define PLAIN

/* The call ends its first handle, whatever it returns. */
#define ENDS handle_end(self->subject)

/* The call copies or fills this memory, or gives a hint about it. */
#define MOVES(array) access_bytes(self, #array, array, size)
#define ROWS(array, pitch) access_rows(self, #array, array, pitch, width, height)

/* Its kernels read or write this memory. */
#define BYTES(array, count, item_size) access_array(self, #array, array, count, item_size)
#define ITEMS(array, count, element) BYTES(array, count, element_size(&(element)))
#define COUNTS(array, count) BYTES(array, count, sizeof(uint64_t))
#define OPERANDS(array, count) BYTES(array, count, operand_size(&op))
#define OFFSETS COUNTS(offsets, segments ? segments + 1 : 0)
#define BINS(array, count) COUNTS(array, count <= MC_MAX_BINS ? count : 0)

/* They use this memory to an extent that only the device learns. */
#define SOME(array) access_pointer(self, #array, array)

#define ALLOCATES(...) allocate(self, &(request){__VA_ARGS__, .ptr = ptr})

/* clang-format off */
#define RULE_device_get PLAIN
#define RULE_device_supports PLAIN
#define RULE_device_uuid PLAIN
#define RULE_device_wrap PLAIN
#define RULE_device_native PLAIN
#define RULE_device_enable_peer enable_peer(self, peer)

#define RULE_queue_create PLAIN
#define RULE_queue_wrap PLAIN
#define RULE_queue_native PLAIN
#define RULE_queue_device PLAIN
#define RULE_queue_wait PLAIN
#define RULE_queue_wait_event PLAIN
#define RULE_queue_destroy end_queue(self, self->table->queue_destroy)
#define RULE_queue_enter PLAIN
#define RULE_queue_leave end_queue(self, self->table->queue_leave)

#define RULE_event_create PLAIN
#define RULE_event_destroy ENDS
#define RULE_event_record PLAIN
#define RULE_event_wait PLAIN
#define RULE_event_query PLAIN
#define RULE_event_elapsed PLAIN

#define RULE_copy MOVES(to); MOVES(from)
#define RULE_copy_2d ROWS(to, to_pitch); ROWS(from, from_pitch)
#define RULE_copy_between MOVES(to); if (from_queue) access_from_latest(self, "from", from, size)
#define RULE_fill MOVES(to)
#define RULE_fill_2d ROWS(to, pitch)
#define RULE_prefetch MOVES(ptr)
#define RULE_advise MOVES(ptr)

#define RULE_memory_alloc ALLOCATES(BY_MEMORY_ALLOC, .kind = kind, .size = size)
#define RULE_memory_free release(self, BY_MEMORY_FREE, ptr)
#define RULE_address_reserve range_reserve(self, size, base)
#define RULE_address_map range_set_mapped(self, address, size, true)
#define RULE_address_unmap range_set_mapped(self, address, size, false)
#define RULE_address_release release(self, BY_ADDRESS_RELEASE, base)

#define RULE_program_build PLAIN
#define RULE_program_load PLAIN
#define RULE_program_kernel PLAIN
#define RULE_program_destroy ENDS
#define RULE_launch launch(self, kernel, groups, group_size, args, arg_count)

#define RULE_heap_create create_heap(self, &(mc_heap_options){.size = size}, false, heap)
#define RULE_heap_create_with create_heap(self, options, true, heap)
#define RULE_heap_destroy destroy_heap(self)
#define RULE_heap_get PLAIN
#define RULE_heap_available PLAIN
#define RULE_heap_classes PLAIN
#define RULE_heap_walk PLAIN
#define RULE_heap_check PLAIN
#define RULE_heap_reset PLAIN
#define RULE_heap_grow grow_heap(self, size)
#define RULE_heap_snapshot_create PLAIN
#define RULE_heap_snapshot_destroy ENDS
#define RULE_heap_snapshot_translate PLAIN

#define RULE_alloc ALLOCATES(BY_ALLOC, .queue = queue, .size = size)
#define RULE_free release(self, BY_FREE, ptr)
#define RULE_pool_default self->result_lasts = true; describe_pool(self, &(mc_pool_options){.kind = kind})
#define RULE_pool_create describe_pool(self, &(mc_pool_options){.kind = kind})
#define RULE_pool_create_with describe_pool(self, options)
#define RULE_pool_destroy destroy_pool(self)
#define RULE_pool_alloc ALLOCATES(BY_POOL_ALLOC, queue, .size = size, .alignment = alignment)
#define RULE_pool_calloc ALLOCATES(BY_CALLOC, queue, .size = item_size, .rows = count, .alignment = alignment)
#define RULE_pool_realloc ALLOCATES(BY_REALLOC, queue, .size = size, .alignment = alignment)
#define RULE_pool_alloc_pitched ALLOCATES(BY_PITCHED, queue, .size = width, .rows = height, .pitch = pitch)
#define RULE_pool_free release(self, BY_POOL_FREE, ptr)
#define RULE_pool_set PLAIN
#define RULE_pool_get PLAIN
#define RULE_pool_trim PLAIN
#define RULE_pool_reserve PLAIN
#define RULE_pool_on_out_of_memory relay_out_of_memory(self, callback, data)
#define RULE_use_on answer_about(self, ptr, self->table->use_on(queue, ptr))
#define RULE_block_query query_block(self, ptr, info)
#define RULE_usable_size query_size(self, ptr, size)
#define RULE_ipc_export export_block(self, ptr, handle)
#define RULE_ipc_open range_import(self, handle, ptr, size)
#define RULE_ipc_close release(self, BY_IPC_CLOSE, ptr)

#define RULE_reduce OPERANDS(in, n); ITEMS(out, 1, op.element)
#define RULE_transform_reduce ITEMS(in, n, map.from); ITEMS(out, 1, op.element); SOME(map.data)
#define RULE_find_extreme OPERANDS(in, n); ITEMS(value, 1, op.element); COUNTS(index, 1)
#define RULE_segmented_reduce OPERANDS(in, n); OFFSETS; ITEMS(out, segments, op.element)
#define RULE_reduce_by_key ITEMS(keys, n, equality.element); OPERANDS(values, n); \
    COUNTS(count, 1); if (n) { SOME(out_keys); SOME(out_values); }
#define RULE_run_length_encode ITEMS(in, n, equality.element); COUNTS(count, 1); \
    if (n) { SOME(out); SOME(lengths); }
#define RULE_inclusive_scan OPERANDS(in, n); ITEMS(out, n, op.element)
#define RULE_exclusive_scan RULE_inclusive_scan
#define RULE_scan_with RULE_inclusive_scan; if (options) ITEMS(options->keys, n, options->equality.element)
#define RULE_select_flagged BYTES(in, n, item_size); BYTES(flags, n, 1); COUNTS(count, 1); \
    if (n) SOME(out)
#define RULE_select_if ITEMS(in, n, predicate.element); COUNTS(count, 1); \
    if (n) { SOME(out); SOME(predicate.data); }
#define RULE_unique_by_key ITEMS(keys, n, equality.element); BYTES(values, n, value_size); \
    COUNTS(count, 1); if (n) SOME(out_keys); if (n && value_size) SOME(out_values)
#define RULE_partition_flagged RULE_select_flagged; BYTES(out, n, item_size)
#define RULE_partition_if RULE_select_if; ITEMS(out, n, predicate.element)
#define RULE_partition_three_way ITEMS(in, n, first.element); ITEMS(out, n, first.element); \
    COUNTS(counts, 2); if (n) { SOME(first.data); SOME(second.data); }
#define RULE_histogram_even BYTES(in, n, type_size(type)); BINS(counts, bins)
#define RULE_histogram if (channels && channel_count <= MC_MAX_CHANNELS) { \
    BYTES(in, n, type_size(type) * channel_count); \
    for (size_t i = 0; i < channel_count; i++) BINS(channels[i].counts, channels[i].bins); }
#define RULE_transform ITEMS(in, n, map.from); ITEMS(out, n, map.to); if (n) SOME(map.data)
#define RULE_adjacent_transform ITEMS(in, n, element); ITEMS(out, n, element)
#define RULE_copy_batch BYTES(copies, count, sizeof *copies)
#define RULE_sort ITEMS(keys, n, order.element)
#define RULE_sort_pairs RULE_sort; BYTES(values, n, value_size)
#define RULE_segmented_sort RULE_sort_pairs; OFFSETS
#define RULE_merge ITEMS(first.keys, first.n, order.element); BYTES(first.values, first.n, value_size); \
    ITEMS(second.keys, second.n, order.element); BYTES(second.values, second.n, value_size); \
    ITEMS(out_keys, first.n + second.n, order.element); BYTES(out_values, first.n + second.n, value_size)
#define RULE_top_k RULE_sort_pairs; ITEMS(out_keys, k, order.element); BYTES(out_values, k, value_size)
/* clang-format on */

#endif
