#include "../group.h"
#include "order.h"

// A struct around V, since V may be an array, which C cannot assign.
typedef struct { V value; } Wrapped;

#if GROUP > 1

// A work-group has a work-item for each digit. It sorts a tile in local memory first, so that the keys of one
// digit are written side by side.
#define TILE (GROUP * ITEMS)
#include "rank.h"

// Small values go through local memory too, once the keys have left it. Larger ones are fetched one by one.
#define HAS_SMALL_VALUES (HAS_VALUES && sizeof(V) <= MAX_SMALL_VALUE)

// The local memory in which a work-group sorts one tile.
typedef struct {
    union {
        T keys[TILE];
        Wrapped cells[HAS_SMALL_VALUES ? TILE : 1];
    } staging;
    ushort origins[HAS_VALUES ? TILE : 1]; // Each key's position before the tile was sorted.
    Ranker ranker;
} Tile;

// Sorts a tile stably by the low four bits of its digits if `is_first`, and otherwise by the high four.
INLINED void sort_by_nibble(local Tile *tile, Pass pass, bool is_first) {
    T keys[ITEMS];
    uint places[ITEMS], origins[ITEMS];
    #pragma unroll
    for (uint i = 0; i < ITEMS; i++) {
        keys[i] = tile->staging.keys[LOCAL_ID * ITEMS + i];
        places[i] = digit_of(keys[i], pass) >> (is_first ? 0 : 4) & 15;
        if (HAS_VALUES) origins[i] = is_first ? LOCAL_ID * ITEMS + i : tile->origins[LOCAL_ID * ITEMS + i];
    }
    rank_nibbles(&tile->ranker, places);
    #pragma unroll
    for (uint i = 0; i < ITEMS; i++) {
        tile->staging.keys[places[i]] = keys[i];
        if (HAS_VALUES) tile->origins[places[i]] = origins[i];
    }
    LOCAL_BARRIER();
}

#endif

// Moves each chunk's keys and values to their places. `starts` is the exclusive scan of the counts.
kernel FIXED_GROUP_SIZE void place_by_digit(
    global T *restrict keys_out, global V *restrict values_out, global const T *restrict keys,
    global const V *restrict values, global const uint *restrict starts, uint n, uint chunk, Pass pass
) {
    START_KERNEL();
    local uint next[DIGITS];
    for (uint digit = LOCAL_ID; digit < DIGITS; digit += GROUP)
        next[digit] = starts[digit * get_num_groups(0) + get_group_id(0)];
    global Wrapped *cells_out = (global Wrapped *)values_out;
    global const Wrapped *cells = (global const Wrapped *)values;
    uint start = chunk_start(chunk), length = chunk_length(n, chunk);

#if GROUP == 1
    for (size_t i = start; i < (size_t)start + length; i++) {
        uint place = next[digit_of(to_ordered(keys[i], pass), pass)]++;
        keys_out[place] = keys[i];
        if (HAS_VALUES) cells_out[place] = cells[i];
    }
#else
    local Tile tile;
    local uint ends[DIGITS];
    for (uint done = 0; done < length; done += TILE) {
        uint first = start + done, count = min(length - done, (uint)TILE);
        // A short tile is filled up with the greatest key, which sorts last and is not written.
        #pragma unroll
        for (uint k = 0; k < ITEMS; k++) {
            uint i = k * GROUP + LOCAL_ID;
            tile.staging.keys[i] = i < count ? to_ordered((keys + first)[i], pass) : (T)~(T)0;
        }
        ends[LOCAL_ID] = 0;
        LOCAL_BARRIER();
        sort_by_nibble(&tile, pass, true);
        sort_by_nibble(&tile, pass, false);

        // At the start of each digit's run, `next[digit]` becomes the offset from a position in the tile to
        // one in the output.
        T sorted[ITEMS];
        #pragma unroll
        for (uint k = 0; k < ITEMS; k++) {
            uint i = k * GROUP + LOCAL_ID;
            // Without `volatile`, PoCL 7.1 puts this load off until the values have replaced the keys.
            sorted[k] = ((volatile local T *)tile.staging.keys)[i];
            uint digit = digit_of(sorted[k], pass), previous = digit_of(tile.staging.keys[max(i, 1u) - 1], pass);
            if (digit != previous) {
                next[digit] -= i;
                ends[previous] = i;
            }
            if (i == TILE - 1) ends[digit] = TILE;
        }
        LOCAL_BARRIER();
        if (HAS_SMALL_VALUES) {
            #pragma unroll
            for (uint k = 0; k < ITEMS; k++) {
                uint i = k * GROUP + LOCAL_ID;
                if (i < count) tile.staging.cells[i] = (cells + first)[i];
            }
            LOCAL_BARRIER();
        }
        #pragma unroll
        for (uint k = 0; k < ITEMS; k++) {
            uint i = k * GROUP + LOCAL_ID, place = next[digit_of(sorted[k], pass)] + i;
            if (i < count) {
                keys_out[place] = from_ordered(sorted[k], pass);
                if (HAS_SMALL_VALUES) cells_out[place] = tile.staging.cells[tile.origins[i]];
                else if (HAS_VALUES) cells_out[place] = cells[first + tile.origins[i]];
            }
        }
        LOCAL_BARRIER();
        next[LOCAL_ID] += ends[LOCAL_ID];
    }
#endif
}
