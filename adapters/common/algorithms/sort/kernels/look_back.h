/* Onesweep's chain (arXiv 2206.01784): tiles tell later ones how many keys of each digit they have.
 * A note is one word with its own stamp, so it needs no fence, and no clearing between passes. */

#define MC_STAMP_SHIFT 58

/* The stamp of a tile's own count. The next marks the place after the digit's keys so far. */
MC_PRIMITIVE uint64_t mc_own_stamp(uint32_t pass)
{
    return 2 * pass + 1;
}

MC_PRIMITIVE void mc_leave_note(volatile MC_GLOBAL uint64_t *note, uint64_t stamp, uint64_t count)
{
    *note = stamp << MC_STAMP_SHIFT | count;
}

/* The place for a tile's first key of a digit. Earlier tiles have started, and so will write. */
MC_PRIMITIVE uint64_t mc_look_back(const volatile MC_GLOBAL uint64_t *note, uint64_t own_stamp)
{
    uint64_t place = 0, word;
    do {
        note -= MC_DIGITS;
        do
            word = *note;
        while (word >> MC_STAMP_SHIFT < own_stamp);
        place += word & (((uint64_t)1 << MC_STAMP_SHIFT) - 1);
    } while (word >> MC_STAMP_SHIFT == own_stamp);
    return place;
}
