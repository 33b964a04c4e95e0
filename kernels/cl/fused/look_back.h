// Computes the sum, by ADD_CARRIES, of all tiles before a work-group's own, in a single pass. This is
// Merrill and Garland's decoupled look-back. Tiles are numbered as their work-groups start, so no
// work-group waits for one that has not started.
//
// `states` starts as zeros. Its first word counts the tiles. After that, each tile has one 64-bit word for
// each 32 bits of its Carry, with the status in the upper half. A word is stored whole, so no fence is
// needed.
#pragma once
#include "../warp.h"

// A tile's status says which sum it has published: none yet, its own, or that of all tiles up to itself.
enum { IS_PENDING, IS_OF_ONE_TILE, IS_OF_ALL_SO_FAR };

// Each tile's state has its own cache lines, since work-items that poll a line delay a store to it.
#define STATE_OF(tile) (states + 16 + (ulong)(tile) * ((WORDS_OF(Carry) + 15) / 16 * 16))

// Returns the number of the next tile that no work-group has taken. All work-items must call this.
INLINED uint take_tile(global ulong *states, local uint *tile) {
    if (LOCAL_ID == 0) *tile = atomic_inc((global uint *)states);
    LOCAL_BARRIER();
    return *tile;
}

// Stores a tile's sum and its status for later tiles to read.
INLINED void publish(global ulong *state, Carry carry, uint status) {
    WITH_WORDS(Carry) sent = {carry};
    UNROLLED for (uint word = 0; word < WORDS_OF(Carry); word++)
        __asm__ volatile("st.relaxed.gpu.global.u64 [%0], %1;"
                         :
                         : "l"(state + word), "l"(upsample(status, sent.words[word])));
}

// Waits until all words of a tile's state are published with the same status. Returns that status, and the
// sum in `carry`.
INLINED uint receive(global ulong *state, Carry *carry) {
    WITH_WORDS(Carry) received;
    uint status;
    do {
        UNROLLED for (uint word = 0; word < WORDS_OF(Carry); word++) {
            ulong both;
            __asm__ volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(both) : "l"(state + word));
            received.words[word] = (uint)both;
            status = word == 0 || status == both >> 32 ? both >> 32 : IS_PENDING;
        }
    } while (status == IS_PENDING);
    *carry = received.value;
    return status;
}

// Publishes this tile's sum, and leaves the sum of all earlier tiles in `*result`. The first warp does the
// work, 32 tiles at a time, so the other warps need a barrier before they read the result.
INLINED void look_back(global ulong *states, uint tile, Carry tile_sum, Carry identity, local Carry *result) {
    if (WARP != 0) return;
    if (LANE == 0) publish(STATE_OF(tile), tile_sum, IS_OF_ONE_TILE);
    Carry before = identity;
    uint complete = 0;
    for (long other = (long)tile - 1 - LANE; !complete; other -= 32) {
        Carry sum = identity;
        complete = ballot(other < 0 || receive(STATE_OF(other), &sum) == IS_OF_ALL_SO_FAR);
        if (complete & LOWER_LANES) sum = identity;
        UNROLLED for (uint step = 1; step < 32; step *= 2) {
            Carry earlier = sum;
            SHUFFLE(FROM_ABOVE, Carry, earlier, step);
            if (LANE + step < 32) sum = ADD_CARRIES(earlier, sum);
        }
        if (LANE == 0) before = ADD_CARRIES(sum, before);
    }
    if (LANE == 0) {
        publish(STATE_OF(tile), ADD_CARRIES(before, tile_sum), IS_OF_ALL_SO_FAR);
        *result = before;
    }
}
