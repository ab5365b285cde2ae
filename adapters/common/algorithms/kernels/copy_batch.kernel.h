/* Batched copy. A copy weighs its bytes and MC_COPY_WEIGHT more, and `ends` holds the running sum
 * of the weights. Each strip of MC_LANES work-items takes an equal share of the total, whether that
 * is a piece of one copy or thousands of them. Strips never meet. */

#define MC_LANES (MC_GROUP_SIZE == 1 ? 1 : 32)
#define MC_SMALL_COPY 64

typedef struct {
    uint64_t to, from, size;
} mc_copy_order;

#define MC_COPY_UNITS(type, to, from, begin, end, lane, lanes) \
    MC_PORT_UNROLL_4 \
    for (uint64_t at = (begin) + (lane) * sizeof(type); at < (end); at += (lanes) * sizeof(type)) \
        *(MC_GLOBAL type *)((to) + at) = *(MC_GLOBAL const type *)((from) + at);

typedef struct __attribute__((aligned(16))) {
    uint64_t low, high;
} mc_wide_word;

/* Words serve where both ends are aligned alike. A CPU's compiler makes vector code of bytes. */
MC_HOT_FUNCTION void mc_copy_bytes(uint64_t to, uint64_t from, uint64_t size, uint32_t lane,
                                   uint32_t lanes)
{
    uint64_t begin = size, end = size;
    uint64_t word = (to ^ from) % 16 == 0 && size >= 16 * lanes ? 16 : 4;
    if (MC_LANES > 1 && (to ^ from) % 4 == 0) {
        begin = mc_smaller(-to & (word - 1), size);
        end = size - ((size - begin) & (word - 1));
    }
    MC_COPY_UNITS(uint8_t, to, from, 0, begin, lane, lanes)
    MC_COPY_UNITS(mc_wide_word, to, from, begin, word == 16 ? end : 0, lane, lanes)
    MC_COPY_UNITS(uint32_t, to, from, begin, word == 4 ? end : 0, lane, lanes)
    MC_COPY_UNITS(uint8_t, to, from, end, size, lane, lanes)
}

/* The bytes of a copy whose weights lie from `low` to `high`. */
MC_HOT_FUNCTION void mc_copy_piece(mc_copy_order copy, uint64_t end, uint64_t low, uint64_t high,
                                   uint32_t lane, uint32_t lanes)
{
    uint64_t start = end - copy.size, first = mc_larger(start, low), last = mc_smaller(end, high);
    if (first < last)
        mc_copy_bytes(copy.to + (first - start), copy.from + (first - start), last - first, lane,
                      lanes);
}

MC_KERNEL void mc_copy_shares(MC_GLOBAL const mc_copy_order *copies, MC_GLOBAL const uint64_t *ends,
                              uint64_t count)
{
    uint32_t lane = mc_local_id() % MC_LANES;
    uint64_t share = (ends[count - 1] / (mc_global_size() / MC_LANES) / 512 + 1) * 512;
    uint64_t low = mc_global_id() / MC_LANES * share, high = low + share, next = 0;
    for (uint64_t beyond = count; next < beyond;) {
        uint64_t middle = next + (beyond - next) / 2;
        if (ends[middle] <= low)
            next = middle + 1;
        else
            beyond = middle;
    }
    uint64_t done = next ? ends[next - 1] : 0;
    while (next < count && done < high) {
        uint64_t stop = mc_smaller(next + MC_LANES, count);
        if (ends[stop - 1] - done <= MC_LANES * (MC_COPY_WEIGHT + MC_SMALL_COPY)) {
            if (next + lane < stop)
                mc_copy_piece(copies[next + lane], ends[next + lane], low, high, 0, 1);
        } else {
            for (; next < stop && done < high; done = ends[next++])
                mc_copy_piece(copies[next], ends[next], low, high, lane, MC_LANES);
        }
        next = stop;
        done = ends[stop - 1];
    }
}
