#include "../group.h"
#include "order.h"

// C cannot assign an array, which V may be.
typedef struct { V value; } Cell;

#if GROUP > 1

// A work-group has a work-item for each digit. It sorts a tile in local memory first, so that the keys of one
// digit are written side by side.
#define TILE (GROUP * ITEMS)
#include "rank.h"

// These too go through local memory, once the keys have left it. Larger ones are fetched one by one.
#define HAS_SMALL_VALUES (HAS_VALUES && sizeof(V) <= MAX_SMALL_VALUE)

typedef struct {
    union {
        T keys[TILE];
        Cell cells[HAS_SMALL_VALUES ? TILE : 1];
    } room;
    ushort origins[HAS_VALUES ? TILE : 1]; // each key's place before the tile was sorted
    Ranker ranker;
} Tile;

INLINED void sort_by_nibble(local Tile *tile, Pass pass, bool is_first) {
    T keys[ITEMS];
    uint places[ITEMS], origins[ITEMS];
    #pragma unroll
    for (uint i = 0; i < ITEMS; i++) {
        keys[i] = tile->room.keys[ITEM * ITEMS + i];
        places[i] = digit_of(keys[i], pass) >> (is_first ? 0 : 4) & 15;
        if (HAS_VALUES) origins[i] = is_first ? ITEM * ITEMS + i : tile->origins[ITEM * ITEMS + i];
    }
    rank_nibbles(&tile->ranker, places);
    #pragma unroll
    for (uint i = 0; i < ITEMS; i++) {
        tile->room.keys[places[i]] = keys[i];
        if (HAS_VALUES) tile->origins[places[i]] = origins[i];
    }
    MEET();
}

#endif

// Moves each chunk's keys and values to their places. `starts` is the exclusive scan of the counts.
kernel GROUPED void place_by_digit(
    global T *restrict keys_out, global V *restrict values_out, global const T *restrict keys,
    global const V *restrict values, global const uint *restrict starts, uint n, uint chunk, Pass pass
) {
    local uint next[DIGITS];
    for (uint digit = ITEM; digit < DIGITS; digit += GROUP)
        next[digit] = starts[digit * get_num_groups(0) + get_group_id(0)];
    global Cell *cells_out = (global Cell *)values_out;
    global const Cell *cells = (global const Cell *)values;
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
        // What fills up a short tile sorts last, and is not written.
        #pragma unroll
        for (uint k = 0; k < ITEMS; k++) {
            uint i = k * GROUP + ITEM;
            tile.room.keys[i] = i < count ? to_ordered((keys + first)[i], pass) : (T)~(T)0;
        }
        ends[ITEM] = 0;
        MEET();
        sort_by_nibble(&tile, pass, true);
        sort_by_nibble(&tile, pass, false);

        // Where a digit's run starts, its `next` becomes the way from a place in the tile to one outside.
        T sorted[ITEMS];
        #pragma unroll
        for (uint k = 0; k < ITEMS; k++) {
            uint i = k * GROUP + ITEM;
            // Without `volatile`, PoCL 7.1 puts this load off until the values have replaced the keys.
            sorted[k] = ((volatile local T *)tile.room.keys)[i];
            uint digit = digit_of(sorted[k], pass), previous = digit_of(tile.room.keys[max(i, 1u) - 1], pass);
            if (digit != previous) {
                next[digit] -= i;
                ends[previous] = i;
            }
            if (i == TILE - 1) ends[digit] = TILE;
        }
        MEET();
        if (HAS_SMALL_VALUES) {
            #pragma unroll
            for (uint k = 0; k < ITEMS; k++) {
                uint i = k * GROUP + ITEM;
                if (i < count) tile.room.cells[i] = (cells + first)[i];
            }
            MEET();
        }
        #pragma unroll
        for (uint k = 0; k < ITEMS; k++) {
            uint i = k * GROUP + ITEM, place = next[digit_of(sorted[k], pass)] + i;
            if (i < count) {
                keys_out[place] = from_ordered(sorted[k], pass);
                if (HAS_SMALL_VALUES) cells_out[place] = tile.room.cells[tile.origins[i]];
                else if (HAS_VALUES) cells_out[place] = cells[first + tile.origins[i]];
            }
        }
        MEET();
        next[ITEM] += ends[ITEM];
    }
#endif
}
