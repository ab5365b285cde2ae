#include "compact.h"

#include "algorithms/element.h"
#include "vectors.h"

#define RARE 128 /* items for each that is marked */
#define F16_INFINITY 0x7c00
#define BF16_INFINITY 0x7f80

/* Like floats: the zeros are equal, and a NaN equals nothing. */
static inline vector halves_differ(vector left, vector right, int16_t infinity)
{
    typedef VECTOR_OF(int16_t) halves;
    halves a = (halves)left, b = (halves)right;
    return (vector)(((a != b) & (((a | b) & 0x7fff) != 0)) | ((a & 0x7fff) > infinity));
}

/* Keeps every other bit. */
static inline uint64_t halve(uint64_t bits)
{
#if CPU_VECTOR_BYTES == 16
    bits &= 0x5555;
    bits = (bits | bits >> 1) & 0x3333;
    bits = (bits | bits >> 2) & 0x0f0f;
    return (bits | bits >> 4) & 0xff;
#else
    return _pext_u64(bits, 0x5555555555555555);
#endif
}

SPECIALISED uint64_t differences(mc_type type, vector a, vector b)
{
    switch (type) {
    case MC_U8:
        return bits_of_bytes(a ^ b);
    case MC_U16:
        return halve(bits_of_bytes(COMPARE(uint16_t, a, !=, b)));
    case MC_U32:
        return bits_of_lanes(4, COMPARE(uint32_t, a, !=, b));
    case MC_U64:
        return bits_of_lanes(8, COMPARE(uint64_t, a, !=, b));
    case MC_F32:
        return bits_of_lanes(4, COMPARE(float, a, !=, b));
    case MC_F64:
        return bits_of_lanes(8, COMPARE(double, a, !=, b));
    default:
        return halve(
            bits_of_bytes(halves_differ(a, b, type == MC_F16 ? F16_INFINITY : BF16_INFINITY)));
    }
}

/* Marks up to a group of items that differ from the next one, or without `next` from zero. */
SPECIALISED uint64_t mark_group(mc_type type, bool next, const char *items, size_t n, size_t ahead)
{
    size_t size = kit_type_size(type), bytes = n * size, at = 0;
    const vector zero = {0};
    uint64_t bits = 0;
    for (; at + sizeof zero <= bytes; at += sizeof zero) {
        prefetch(items, at + ahead);
        bits |= differences(type, load(items + at), next ? load(items + at + size) : zero)
                << at / size;
    }
    if (at == bytes) return bits;
    vector others = next ? load_part(items + at + size, bytes - at, zero) : zero;
    return bits | differences(type, load_part(items + at, bytes - at, zero), others) << at / size;
}

SPECIALISED void mark(mc_type type, bool next, const char *items, size_t n, uint64_t *marks,
                      size_t ahead)
{
    for (; n >= CPU_GROUP; n -= CPU_GROUP, items += CPU_GROUP * kit_type_size(type))
        *marks++ = mark_group(type, next, items, CPU_GROUP, ahead);
    if (n) *marks = mark_group(type, next, items, n, ahead);
}

static void mark_flags(const uint8_t *flags, size_t n, uint64_t *marks, size_t ahead)
{
    mark(MC_U8, false, (const char *)flags, n, marks, ahead);
}

#define MARK_AS(type) \
    case type: \
        mark(type, true, keys, n, marks, ahead); \
        break

static void mark_tails(mc_type type, const void *keys, size_t n, uint64_t *marks, size_t ahead)
{
    switch ((int)(kit_type_is_float(type) ? type : kit_unsigned_type(kit_type_size(type)))) {
        MARK_AS(MC_U8);
        MARK_AS(MC_U16);
        MARK_AS(MC_U32);
        MARK_AS(MC_U64);
        MARK_AS(MC_F16);
        MARK_AS(MC_BF16);
        MARK_AS(MC_F32);
        MARK_AS(MC_F64);
    }
}

static size_t count_marks(const uint64_t *marks, size_t n)
{
    size_t count = 0;
    for (size_t i = 0; i < n; i += CPU_GROUP)
        count += (size_t)__builtin_popcountll(marks[i / CPU_GROUP]);
    return count;
}

/* `pack` moves those of the first PACKED(size) items that `kept` marks to `out`. It may write up to
 * SPILL items of rubbish after them, but no more than PACKED(size) items in all. */
#if CPU_VECTOR_BYTES == 64

#define PACKED(size) ((size) == 8 ? 8 : 16)
#define SPILL 0

SPECIALISED void pack(size_t size, const void *in, uint32_t kept, void *out)
{
    if (size >= 4) {
        store_packed(size, out, kept, load(in));
        return;
    }
    __mmask16 places = (__mmask16)_bzhi_u32(UINT32_MAX, (unsigned)__builtin_popcount(kept));
    __m512i words = size == 1 ? _mm512_cvtepu8_epi32(_mm_loadu_si128(in))
                              : _mm512_cvtepu16_epi32(_mm256_loadu_si256(in));
    words = _mm512_maskz_compress_epi32((__mmask16)kept, words);
    if (size == 1) _mm_mask_storeu_epi8(out, places, _mm512_cvtepi32_epi8(words));
    if (size == 2) _mm256_mask_storeu_epi16(out, places, _mm512_cvtepi32_epi16(words));
}

#elif CPU_VECTOR_BYTES == 32

#define SPILL 8
#define PACKED(size) ((size) == 4 ? 8 : 0)

/* The positions of a byte's set bits, four bits for each. */
#define PLACE(byte, bit) \
    (((byte) >> (bit)&1U) * (bit) << 4 * __builtin_popcount((byte) & ((1U << (bit)) - 1)))
#define PLACES(byte) \
    (PLACE(byte, 1) | PLACE(byte, 2) | PLACE(byte, 3) | PLACE(byte, 4) | PLACE(byte, 5) | \
     PLACE(byte, 6) | PLACE(byte, 7))
#define PLACES_4(first) PLACES(first), PLACES(first + 1), PLACES(first + 2), PLACES(first + 3)
#define PLACES_16(first) \
    PLACES_4(first), PLACES_4(first + 4), PLACES_4(first + 8), PLACES_4(first + 12)
#define PLACES_64(first) \
    PLACES_16(first), PLACES_16(first + 16), PLACES_16(first + 32), PLACES_16(first + 48)

SPECIALISED void pack(size_t size, const void *in, uint32_t kept, void *out)
{
    static const uint32_t places[] = {PLACES_64(0), PLACES_64(64), PLACES_64(128), PLACES_64(192)};
    store(out, permute(load(in), splat(size, places[kept]) >> word_numbers() * 4));
}

#endif

#ifdef PACKED

/* The end of the whole groups after which enough items are kept to overwrite what they spill. Where
 * few are kept there are none: those are cheaper to pick. */
static size_t packable(const uint64_t *marks, size_t n)
{
    if (count_marks(marks, n) <= n / RARE) return 0;
    size_t groups = n / CPU_GROUP;
    for (int kept_after = 0; groups && kept_after < SPILL;)
        kept_after += __builtin_popcountll(marks[--groups]);
    return groups * CPU_GROUP;
}

SPECIALISED char *pack_group(size_t size, const char *in, uint64_t bits, char *out, size_t ahead)
{
    for (size_t i = 0; i < CPU_GROUP; i += PACKED(size)) {
        uint32_t kept = (uint32_t)(bits >> i) & ((1U << PACKED(size)) - 1);
        prefetch(in, i * size + ahead);
        pack(size, in + i * size, kept, out);
        out += (size_t)__builtin_popcount(kept) * size;
    }
    return out;
}

#endif

SPECIALISED size_t compress_sized(size_t size, const char *in, const uint64_t *marks, size_t n,
                                  char *out, size_t ahead)
{
    char *next = out;
    size_t i = 0;
#ifdef PACKED
    bool packs = (size == 1 || size == 2 || size == 4 || size == 8) && PACKED(size) > 0;
    for (size_t end = packs ? packable(marks, n) : 0; i < end; i += CPU_GROUP)
        next = pack_group(size, in + i * size, marks[i / CPU_GROUP], next, ahead);
#endif
    for (; i < n; i += CPU_GROUP) {
        for (uint64_t bits = marks[i / CPU_GROUP]; bits; bits &= bits - 1, next += size) {
            const char *item = in + (i + (size_t)__builtin_ctzll(bits)) * size;
            prefetch(item, ahead);
            memmove(next, item, size);
        }
    }
    return (size_t)(next - out) / size;
}

static size_t compress(size_t size, const void *in, const uint64_t *marks, size_t n, void *out,
                       size_t ahead)
{
    switch (size) {
    case 1:
        return compress_sized(1, in, marks, n, out, ahead);
    case 2:
        return compress_sized(2, in, marks, n, out, ahead);
    case 4:
        return compress_sized(4, in, marks, n, out, ahead);
    case 8:
        return compress_sized(8, in, marks, n, out, ahead);
    case 16:
        return compress_sized(16, in, marks, n, out, ahead);
    default:
        return compress_sized(size, in, marks, n, out, ahead);
    }
}

static size_t measure_runs(const uint64_t *tails, size_t n, uint64_t *open, uint64_t *lengths)
{
    _Alignas(CACHE_LINE) uint32_t ends[CPU_BLOCK];
    for (uint32_t i = 0; i < n; i += WORDS)
        store(ends + i, word_numbers() + (i + 1));
    size_t count = compress(sizeof *ends, ends, tails, n, ends, 0);
    for (size_t i = 1; i < count; i++)
        lengths[i] = ends[i] - ends[i - 1];
    if (count) lengths[0] = *open + ends[0];
    *open = count ? n - ends[count - 1] : *open + n;
    return count;
}

/* Only whole cache lines are streamed, since a neighbour may be writing the rest of the others. */
static void stream_out(void *to, const void *from, size_t size)
{
    size_t head = -(uintptr_t)to % CACHE_LINE;
    if (head > size) head = size;
    size_t end = size - (size - head) % CACHE_LINE;
    memcpy(to, from, head);
    for (size_t at = head; at < end; at += sizeof(vector))
        stream((char *)to + at, load((const char *)from + at));
    memcpy((char *)to + end, (const char *)from + end, size - end);
}

cpu_compactor CPU_ON_PATH(cpu_compaction) = {mark_flags,   mark_tails, compress,        count_marks,
                                             measure_runs, stream_out, finish_streaming};
