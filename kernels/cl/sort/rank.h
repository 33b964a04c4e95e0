// Ranks a work-group's keys stably by a nibble of four bits. Each work-item has ITEMS neighbouring keys, at
// most 15.
#pragma once

#define WIDTH 16
#define ROWS (GROUP / WIDTH)
#define COMBINE(a, b) ((a) + (b))
typedef uint Sum;
#include "../prefix.h"

// The number of words for a work-item's 16 counts. Word `i` has the count of nibble `i` in its lower half,
// and that of nibble `i + 8` in its upper half.
#define WORDS 8

// The local memory that `rank_nibbles` needs.
typedef struct {
    // The counts have a row for each word and a column for each work-item, with gaps that avoid bank
    // conflicts.
    uint counts[WORDS * GROUP / 32 * 33];
    Prefix prefix;
} Ranker;

// Returns an index with a gap after every 32 words, which avoids bank conflicts.
static uint bank_padded(uint i) { return i + i / 32; }

// Replaces each nibble with its key's rank. All work-items must call this, with a barrier between calls.
INLINED void rank_nibbles(local Ranker *ranker, uint nibbles[ITEMS]) {
    // `seen` has sixteen counts of four bits. Above each nibble goes the number of this work-item's earlier
    // keys with the same nibble.
    ulong seen = 0;
    #pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        uint shift = 4 * nibbles[i];
        nibbles[i] |= ((uint)(seen >> shift) & 15) << 4;
        seen += 1UL << shift;
    }
    #pragma unroll
    for (uint word = 0; word < WORDS; word++)
        ranker->counts[bank_padded(word * GROUP + LOCAL_ID)] =
            ((uint)seen >> 4 * word & 15) | ((uint)(seen >> 32) >> 4 * word & 15) << 16;
    LOCAL_BARRIER();

    // The sum of all earlier counts is the first rank of the keys that a count stands for.
    local uint *own_counts = ranker->counts + bank_padded(LOCAL_ID * WORDS);
    uint before[WORDS], sum = 0;
    #pragma unroll
    for (int i = 0; i < WORDS; i++) {
        before[i] = sum;
        sum += own_counts[i];
    }
    prefix_put(&ranker->prefix, LOCAL_ID, sum);
    prefix_scan(&ranker->prefix, 0);
    sum = prefix_before(&ranker->prefix, LOCAL_ID) + (prefix_total(&ranker->prefix) << 16);
    #pragma unroll
    for (int i = 0; i < WORDS; i++) own_counts[i] = sum + before[i];
    LOCAL_BARRIER();

    #pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        uint both = ranker->counts[(nibbles[i] & 7) * bank_padded(GROUP) + bank_padded(LOCAL_ID)];
        nibbles[i] = (both >> 2 * (nibbles[i] & 8) & 0xffff) + (nibbles[i] >> 4);
    }
}
