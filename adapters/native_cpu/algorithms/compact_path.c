#include "compact.h"

#include "vectors.h"

#define F16_INFINITY 0x7c00
#define BF16_INFINITY 0x7f80

/* Like floats: the zeros are equal, and a NaN equals nothing. */
static inline bool halves_differ(uint16_t a, uint16_t b, uint16_t infinity)
{
    return ((a != b) & (((a | b) & 0x7fff) != 0)) | ((a & 0x7fff) > infinity);
}

#define MARK(type, differ) \
    for (const type *key = keys, *end = key + n; key < end; key++) \
    *heads++ = differ

static void mark_heads(mc_type type, const void *restrict keys, size_t n, uint8_t *restrict heads)
{
    switch (type) {
    case MC_I8:
    case MC_U8:
        MARK(uint8_t, key[-1] != *key);
        break;
    case MC_I16:
    case MC_U16:
        MARK(uint16_t, key[-1] != *key);
        break;
    case MC_I32:
    case MC_U32:
        MARK(uint32_t, key[-1] != *key);
        break;
    case MC_I64:
    case MC_U64:
        MARK(uint64_t, key[-1] != *key);
        break;
    case MC_F16:
    case MC_BF16:
        MARK(uint16_t, halves_differ(key[-1], *key, type == MC_F16 ? F16_INFINITY : BF16_INFINITY));
        break;
    case MC_F32:
        MARK(float, key[-1] != *key);
        break;
    default:
        MARK(double, key[-1] != *key);
    }
}

/* `pack` moves those of the first PACKED(size) items that `kept` marks to `out`, and may write
 * rubbish after them, but no more than PACKED(size) items in all. */
#if CPU_VECTOR_BYTES == 64

#define PACKED(size) ((size) == 8 ? 8 : 16)

SPECIALISED void pack(size_t size, const void *in, uint32_t kept, void *out)
{
    if (size == 8) {
        store(out, (vector)_mm512_maskz_compress_epi64((__mmask8)kept, (__m512i)load(in)));
        return;
    }
    __m512i words = size == 1   ? _mm512_cvtepu8_epi32(_mm_loadu_si128(in))
                    : size == 2 ? _mm512_cvtepu16_epi32(_mm256_loadu_si256(in))
                                : (__m512i)load(in);
    words = _mm512_maskz_compress_epi32((__mmask16)kept, words);
    if (size == 1) _mm_storeu_si128(out, _mm512_cvtepi32_epi8(words));
    if (size == 2) _mm256_storeu_si256(out, _mm512_cvtepi32_epi16(words));
    if (size == 4) store(out, (vector)words);
}

#elif CPU_VECTOR_BYTES == 32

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

/* Where the last groups start that keep enough items to overwrite what `pack` leaves. */
static size_t packable(const uint8_t *flags, size_t n)
{
    size_t end = n - n % GROUP;
    int kept_after = __builtin_popcountll(bits_of(flags + end, n - end));
    while (end && kept_after < WORDS) {
        end -= GROUP;
        kept_after += __builtin_popcountll(bits_of(flags + end, GROUP));
    }
    return end;
}

SPECIALISED char *pack_group(size_t size, const char *in, uint64_t bits, char *out)
{
    for (size_t i = 0; i < GROUP; i += PACKED(size)) {
        uint32_t kept = (uint32_t)(bits >> i) & ((1U << PACKED(size)) - 1);
        pack(size, in + i * size, kept, out);
        out += (size_t)__builtin_popcount(kept) * size;
    }
    return out;
}

#endif

SPECIALISED size_t compress_sized(size_t size, bool is_word, const char *in, const uint8_t *flags,
                                  size_t n, char *out)
{
    char *next = out;
    size_t i = 0;
#ifdef PACKED
    for (size_t end = is_word && PACKED(size) ? packable(flags, n) : 0; i < end; i += GROUP)
        next = pack_group(size, in + i * size, bits_of(flags + i, GROUP), next);
#else
    (void)is_word;
#endif
    for (; i < n; i += GROUP)
        for (uint64_t bits = bits_of(flags + i, n - i); bits; bits &= bits - 1, next += size)
            memmove(next, in + (i + (size_t)__builtin_ctzll(bits)) * size, size);
    return (size_t)(next - out) / size;
}

static size_t compress(size_t size, const void *in, const uint8_t *flags, size_t n, void *out)
{
    switch (size) {
    case 1:
        return compress_sized(1, true, in, flags, n, out);
    case 2:
        return compress_sized(2, true, in, flags, n, out);
    case 4:
        return compress_sized(4, true, in, flags, n, out);
    case 8:
        return compress_sized(8, true, in, flags, n, out);
    case 16:
        return compress_sized(16, false, in, flags, n, out);
    default:
        return compress_sized(size, false, in, flags, n, out);
    }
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
    finish_streaming();
}

cpu_compactor CPU_ON_PATH(cpu_compaction) = {mark_heads, compress, stream_out};
