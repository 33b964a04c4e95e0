// The sum, by ADD_CARRIES, of all tiles before a group's own, in a single pass: Merrill and Garland's
// decoupled look-back. Tiles are numbered as their groups start, so none waits for one that has not.
//
// `states` starts as zeros. Its first word counts the tiles. Then each tile has a word for each 32 bits
// of its Carry, with the status above them. A word is stored whole, so no fence is needed.
#pragma once
#include "../warp.h"

enum { IS_PENDING, IS_OF_ONE_TILE, IS_OF_ALL_SO_FAR };

// Each state has lines of the cache to itself, since those who poll a line hold up a store to it.
#define STATE_OF(tile) (states + 16 + (ulong)(tile) * ((WORDS_OF(Carry) + 15) / 16 * 16))

// All work-items call this.
INLINED uint take_tile(global ulong *states, local uint *tile) {
    if (ITEM == 0) *tile = atomic_inc((global uint *)states);
    MEET();
    return *tile;
}

INLINED void publish(global ulong *state, Carry carry, uint status) {
    WITH_WORDS(Carry) sent = {carry};
    UNROLLED for (uint word = 0; word < WORDS_OF(Carry); word++)
        __asm__ volatile("st.relaxed.gpu.global.u64 [%0], %1;"
                         :
                         : "l"(state + word), "l"(upsample(status, sent.words[word])));
}

// Waits until all words are there, and are of the same sum.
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

// The first warp looks at 32 tiles at a time. The others see `*result` once they have met it.
INLINED void look_back(global ulong *states, uint tile, Carry own, Carry identity, local Carry *result) {
    if (WARP != 0) return;
    if (LANE == 0) publish(STATE_OF(tile), own, IS_OF_ONE_TILE);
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
        publish(STATE_OF(tile), ADD_CARRIES(before, own), IS_OF_ALL_SO_FAR);
        *result = before;
    }
}
