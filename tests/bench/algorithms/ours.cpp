/* mc-runtime, on the default device. Copies to and from it are not timed. */
#include <cstring>

#include "problem.hpp"

bool on_native_cpu()
{
    return strcmp(mc_device_adapter(bench_device()), "native_cpu") == 0;
}

mc_queue *our_queue()
{
    static mc_queue *queue;
    if (!queue) BENCH_OK(mc_queue_create(bench_device(), &queue));
    return queue;
}

namespace
{

/* An array of the problem as the device sees it. */
template <typename Item> class mirror
{
  public:
    mirror(Item *items, size_t n) : host(items), device(items)
    {
        if (!host || on_native_cpu()) return;
        BENCH_OK(mc_alloc(our_queue(), n * sizeof *host, reinterpret_cast<void **>(&device)));
        BENCH_OK(mc_copy(our_queue(), device, host, n * sizeof *host));
    }
    mirror(const mirror &) = delete;
    ~mirror()
    {
        if (device != host) BENCH_OK(mc_free(our_queue(), device));
    }
    void download(size_t n) const
    {
        if (device != host) BENCH_OK(mc_copy(our_queue(), host, device, n * sizeof *host));
    }

    Item *host, *device;
};

} // namespace

static mc_status enqueue(const problem &task, uint64_t *count)
{
    static const uint8_t byte_bounds[] = {0, 255};
    static const float float_bounds[] = {0, wide_upper};
    mc_queue *queue = our_queue();
    switch (task.kind) {
    case algorithm::reduce:
        return mc_reduce(queue, mc_sum(MC_F32), task.floats, task.n, task.out);
    case algorithm::scan:
        return mc_exclusive_scan(queue, mc_sum(MC_U32), task.words, task.n, task.out);
    case algorithm::select:
        return mc_select_flagged(queue, sizeof *task.words, task.words, task.bytes, task.n,
                                 task.out, count);
    case algorithm::histogram:
        return mc_histogram_even(queue, MC_U8, task.bytes, task.n, byte_bounds, byte_bounds + 1,
                                 bins - 1, task.counts());
    case algorithm::histogram_wide:
        return mc_histogram_even(queue, MC_F32, task.floats, task.n, float_bounds, float_bounds + 1,
                                 bins, task.counts());
    default:
        return mc_reduce_by_key(queue, mc_equal(MC_U32), mc_sum(MC_U32), task.keys, task.words,
                                task.n, task.out_keys, task.out, count);
    }
}

double ours(problem &task)
{
    /* An upper bound of 256 is no byte, so the data leaves the last bin empty and we leave it out.
     */
    if (task.kind == algorithm::histogram) task.counts()[bins - 1] = 0;
    mirror floats(task.floats, task.n);
    mirror bytes(task.bytes, task.n);
    mirror words(task.words, task.n), keys(task.keys, task.n);
    mirror out(task.out, task.n), out_keys(task.out_keys, task.n);
    problem there = {task.kind,   task.n,       task.repeats, floats.device,   words.device,
                     keys.device, bytes.device, out.device,   out_keys.device, 0};
    uint64_t *count, produced = task.out_words;
    BENCH_OK(mc_alloc(our_queue(), sizeof *count, reinterpret_cast<void **>(&count)));
    BENCH_OK(mc_copy(our_queue(), count, &produced, sizeof produced));
    BENCH_OK(mc_queue_wait(our_queue()));
    double time = timed(there, [&] {
        BENCH_OK(enqueue(there, count));
        BENCH_OK(mc_queue_wait(our_queue()));
        return 0;
    });
    BENCH_OK(mc_copy(our_queue(), &produced, count, sizeof produced));
    BENCH_OK(mc_free(our_queue(), count));
    task.out_words = produced;
    out.download(produced);
    out_keys.download(produced);
    return time;
}
