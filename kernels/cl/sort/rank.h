// The stable order of a work-group's keys by four bits. Each work-item has ITEMS keys in a row, at most 15.
#pragma once

#define WIDTH 16
#define ROWS (GROUP / WIDTH)
#define COMBINE(a, b) ((a) + (b))
typedef uint Sum;
#include "../prefix.h"

// A word holds two counts: that of nibble `i` below, and that of nibble `i + 8` above.
#define WORDS 8

typedef struct {
    // A row for each word and a column for each work-item, with gaps that spread the banks.
    uint counts[WORDS * GROUP / 32 * 33];
    Prefix prefix;
} Ranker;

static uint spread(uint i) { return i + i / 32; }

// Turns each nibble into its key's place. All work-items call this, and meet between calls.
INLINED void rank_nibbles(local Ranker *ranker, uint nibbles[ITEMS]) {
    // Sixteen counts of four bits. Each key notes, above its nibble, how many like it came before.
    ulong seen = 0;
    #pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        uint shift = 4 * nibbles[i];
        nibbles[i] |= ((uint)(seen >> shift) & 15) << 4;
        seen += 1UL << shift;
    }
    #pragma unroll
    for (uint word = 0; word < WORDS; word++)
        ranker->counts[spread(word * GROUP + ITEM)] =
            ((uint)seen >> 4 * word & 15) | ((uint)(seen >> 32) >> 4 * word & 15) << 16;
    MEET();

    // The sum of all counts before one is the first place of the keys that it counts.
    local uint *mine = ranker->counts + spread(ITEM * WORDS);
    uint before[WORDS], sum = 0;
    #pragma unroll
    for (int i = 0; i < WORDS; i++) {
        before[i] = sum;
        sum += mine[i];
    }
    prefix_put(&ranker->prefix, ITEM, sum);
    prefix_scan(&ranker->prefix, 0);
    sum = prefix_before(&ranker->prefix, ITEM) + (prefix_total(&ranker->prefix) << 16);
    #pragma unroll
    for (int i = 0; i < WORDS; i++) mine[i] = sum + before[i];
    MEET();

    #pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        uint both = ranker->counts[(nibbles[i] & 7) * spread(GROUP) + spread(ITEM)];
        nibbles[i] = (both >> 2 * (nibbles[i] & 8) & 0xffff) + (nibbles[i] >> 4);
    }
}
