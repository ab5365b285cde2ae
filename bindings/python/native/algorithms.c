/* From a job to each algorithm's call. _native.pyi names the arguments. */
#include "job.h"

/* An operator is the first number, body and value: its kind, its source and its identity. */
#define OPERATOR "(nbv)"

static mc_op operator_of(const job *self, mc_type input, mc_type result)
{
    return (mc_op){(mc_op_kind)self->numbers[0], input, mc_scalar(result), self->bodies[0],
                   self->values[0]};
}

/* An order is the first body, and three numbers: descending, and the bits' begin and end. */
#define ORDER "(bnnn)"

static mc_order order_of(const job *self)
{
    mc_type type = self->arrays[0].type;
    if (self->bodies[0]) return mc_custom_order(mc_scalar(type), self->bodies[0]);
    mc_order order = self->numbers[0] ? mc_descending(type) : mc_ascending(type);
    if (self->numbers[2] == SIZE_MAX) return order;
    return mc_bit_range(order, (uint32_t)self->numbers[1], (uint32_t)self->numbers[2]);
}

static mc_equality equality_of(const job_array *keys, const char *body)
{
    return mc_custom_equal(mc_scalar(keys->type), body);
}

/* Selections by a predicate take their items, the result and the predicate's data. */
static mc_predicate predicate_of(const job *self, size_t body)
{
    return mc_custom_predicate(mc_scalar(self->arrays[0].type), self->bodies[body],
                               self->arrays[2].data);
}

static mc_status copy_array(const job *self, const job_array *from, const job_array *to)
{
    return from->data == to->data ? MC_OK : mc_copy(self->queue, to->data, from->data, to->bytes);
}

static mc_status copy(const job *self)
{
    return copy_array(self, &self->arrays[0], &self->arrays[1]);
}

static mc_status reduce(const job *self)
{
    const job_array *in = &self->arrays[0], *out = &self->arrays[1];
    return mc_reduce(self->queue, operator_of(self, in->type, out->type), in->data, in->count,
                     out->data);
}

static mc_status transform_reduce(const job *self)
{
    const job_array *in = &self->arrays[0], *out = &self->arrays[1], *data = &self->arrays[2];
    mc_map map =
        mc_custom_map(mc_scalar(in->type), mc_scalar(out->type), self->bodies[1], data->data);
    return mc_transform_reduce(self->queue, map, operator_of(self, out->type, out->type), in->data,
                               in->count, out->data);
}

static mc_status find_extreme(const job *self)
{
    const job_array *in = &self->arrays[0];
    return mc_find_extreme(self->queue, operator_of(self, in->type, in->type), in->data, in->count,
                           NULL, self->counts);
}

static mc_status segmented_reduce(const job *self)
{
    const job_array *in = &self->arrays[0], *offsets = &self->arrays[1], *out = &self->arrays[2];
    return mc_segmented_reduce(self->queue, operator_of(self, in->type, out->type), in->data,
                               in->count, offsets->data, out->count, out->data);
}

static mc_status reduce_by_key(const job *self)
{
    const job_array *keys = &self->arrays[0], *values = &self->arrays[1];
    const job_array *out_keys = &self->arrays[2], *out_values = &self->arrays[3];
    return mc_reduce_by_key(self->queue, equality_of(keys, self->bodies[1]),
                            operator_of(self, values->type, out_values->type), keys->data,
                            values->data, keys->count, out_keys->data, out_values->data,
                            self->counts);
}

static mc_status run_length_encode(const job *self)
{
    const job_array *in = &self->arrays[0], *out = &self->arrays[1], *lengths = &self->arrays[2];
    return mc_run_length_encode(self->queue, equality_of(in, self->bodies[0]), in->data, in->count,
                                out->data, lengths->data, self->counts);
}

static mc_status scan(const job *self)
{
    const job_array *in = &self->arrays[0], *out = &self->arrays[1];
    return (self->numbers[1] ? mc_exclusive_scan : mc_inclusive_scan)(
        self->queue, operator_of(self, in->type, out->type), in->data, in->count, out->data);
}

static mc_status scan_with(const job *self)
{
    const job_array *in = &self->arrays[0], *out = &self->arrays[1], *keys = &self->arrays[2];
    mc_scan_options options = {self->numbers[1], self->values[1], keys->data,
                               equality_of(keys, self->bodies[1])};
    return mc_scan_with(self->queue, operator_of(self, in->type, out->type), &options, in->data,
                        in->count, out->data);
}

/* Rows of no bytes, which the library refuses, only need their flags counted. */
static mc_status split_flagged(const job *self, __typeof__(mc_select_flagged) *split)
{
    const job_array *in = &self->arrays[0], *out = &self->arrays[1], *flags = &self->arrays[2];
    if (in->row_bytes)
        return split(self->queue, in->row_bytes, in->data, flags->data, flags->count, out->data,
                     self->counts);
    mc_map is_set = mc_custom_map(mc_scalar(MC_U8), mc_scalar(MC_U64), "return x != 0;", NULL);
    return mc_transform_reduce(self->queue, is_set, mc_sum(MC_U64), flags->data, flags->count,
                               self->counts);
}

static mc_status select_flagged(const job *self)
{
    return split_flagged(self, mc_select_flagged);
}

static mc_status partition_flagged(const job *self)
{
    return split_flagged(self, mc_partition_flagged);
}

static mc_status select_if(const job *self)
{
    const job_array *in = &self->arrays[0], *out = &self->arrays[1];
    return mc_select_if(self->queue, predicate_of(self, 0), in->data, in->count, out->data,
                        self->counts);
}

static mc_status partition_if(const job *self)
{
    const job_array *in = &self->arrays[0], *out = &self->arrays[1];
    return mc_partition_if(self->queue, predicate_of(self, 0), in->data, in->count, out->data,
                           self->counts);
}

static mc_status partition_three_way(const job *self)
{
    const job_array *in = &self->arrays[0], *out = &self->arrays[1];
    return mc_partition_three_way(self->queue, predicate_of(self, 0), predicate_of(self, 1),
                                  in->data, in->count, out->data, self->counts);
}

static mc_status unique_by_key(const job *self)
{
    const job_array *keys = &self->arrays[0], *values = &self->arrays[1];
    const job_array *out_keys = &self->arrays[2], *out_values = &self->arrays[3];
    return mc_unique_by_key(self->queue, equality_of(keys, self->bodies[0]), keys->data,
                            values->data, values->row_bytes, keys->count, out_keys->data,
                            out_values->data, self->counts);
}

/* Only on the host, whose counts are at hand. */
static void count_the_rest(const mc_bins *channel, uint64_t samples)
{
    for (size_t i = 0; i < channel->bins; i++)
        samples -= channel->counts[i];
    channel->counts[channel->bins] = samples;
}

static mc_status histogram(const job *self)
{
    const job_array *in = &self->arrays[0];
    size_t pixels = self->channel_count ? in->count / self->channel_count : 0;
    TRY(mc_histogram(self->queue, in->type, in->data, pixels, self->channels, self->channel_count));
    for (size_t i = 0; i < self->channel_count; i++)
        if (self->open_channels >> i & 1) count_the_rest(&self->channels[i], pixels);
    return MC_OK;
}

static mc_status transform(const job *self)
{
    const job_array *in = &self->arrays[0], *out = &self->arrays[1], *data = &self->arrays[2];
    mc_map map =
        mc_custom_map(mc_scalar(in->type), mc_scalar(out->type), self->bodies[0], data->data);
    return mc_transform(self->queue, map, in->data, in->count, out->data);
}

static mc_status adjacent_transform(const job *self)
{
    const job_array *in = &self->arrays[0], *out = &self->arrays[1];
    return mc_adjacent_transform(self->queue, mc_scalar(in->type), self->bodies[0],
                                 (mc_neighbour)self->numbers[0], in->data, in->count, out->data);
}

/* The library sorts in place, so the keys and values are first copied to the next two arrays. Bits
 * that it will refuse are tried on no items, before anything is written. */
static mc_status copy_for_sorting(const job *self)
{
    if (self->numbers[2] != SIZE_MAX) TRY(mc_sort(self->queue, order_of(self), NULL, 0));
    TRY(copy_array(self, &self->arrays[0], &self->arrays[2]));
    return copy_array(self, &self->arrays[1], &self->arrays[3]);
}

static mc_status sort(const job *self)
{
    const job_array *keys = &self->arrays[2], *values = &self->arrays[3];
    TRY(copy_for_sorting(self));
    return mc_sort_pairs(self->queue, order_of(self), keys->data, values->data, values->row_bytes,
                         keys->count);
}

static mc_status segmented_sort(const job *self)
{
    const job_array *keys = &self->arrays[2], *values = &self->arrays[3];
    const job_array *offsets = &self->arrays[4];
    TRY(copy_for_sorting(self));
    return mc_segmented_sort(self->queue, order_of(self), keys->data, values->data,
                             values->row_bytes, keys->count, offsets->data, offsets->count - 1);
}

static mc_sequence sequence_of(const job_array *keys_and_values)
{
    return (mc_sequence){keys_and_values[0].data, keys_and_values[1].data, keys_and_values->count};
}

static mc_status merge(const job *self)
{
    const job_array *out_keys = &self->arrays[4], *out_values = &self->arrays[5];
    return mc_merge(self->queue, order_of(self), sequence_of(&self->arrays[0]),
                    sequence_of(&self->arrays[2]), out_values->row_bytes, out_keys->data,
                    out_values->data);
}

static mc_status top_k(const job *self)
{
    const job_array *keys = &self->arrays[0], *values = &self->arrays[1];
    const job_array *out_keys = &self->arrays[2], *out_values = &self->arrays[3];
    return mc_top_k(self->queue, order_of(self), keys->data, values->data, values->row_bytes,
                    keys->count, out_keys->count, out_keys->data, out_values->data);
}

#define ALGORITHM(function, letters, ...) \
    { \
        .name = #function, .signature = letters, .run = function, __VA_ARGS__ \
    }

const algorithm algorithms[] = {
    ALGORITHM(copy, "aa"),
    ALGORITHM(reduce, OPERATOR "aa"),
    ALGORITHM(transform_reduce, OPERATOR "baaa"),
    ALGORITHM(find_extreme, "na", .counts = 1,
              .if_none = "the array is empty, or all its items are NaN"),
    ALGORITHM(segmented_reduce, OPERATOR "aaa"),
    ALGORITHM(reduce_by_key, OPERATOR "baaaa", .counts = 1),
    ALGORITHM(run_length_encode, "baaa", .counts = 1),
    ALGORITHM(scan, OPERATOR "naa"),
    ALGORITHM(scan_with, OPERATOR "nvbaaa"),
    ALGORITHM(select_flagged, "aaa", .counts = 1),
    ALGORITHM(partition_flagged, "aaa", .counts = 1),
    ALGORITHM(select_if, "baaa", .counts = 1),
    ALGORITHM(partition_if, "baaa", .counts = 1),
    ALGORITHM(partition_three_way, "bbaaa", .counts = 2),
    ALGORITHM(unique_by_key, "baaaa", .counts = 1),
    ALGORITHM(histogram, "ac"),
    ALGORITHM(transform, "baaa"),
    ALGORITHM(adjacent_transform, "bnaa", .builds = true),
    ALGORITHM(sort, ORDER "aaaa"),
    ALGORITHM(segmented_sort, ORDER "aaaaa"),
    ALGORITHM(merge, ORDER "aaaaaa", .builds = true),
    ALGORITHM(top_k, ORDER "aaaa"),
    {0}};
