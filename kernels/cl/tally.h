// A work-group's counts of 256 digits. Each digit has COPIES counters, so that work-items collide less.
#pragma once
#include "group.h"

// Sets all counters to zero. All work-items must call this.
INLINED void tally_clear(local uint *tally) {
    for (uint i = LOCAL_ID; i < DIGITS * COPIES; i += GROUP) tally[i] = 0;
    LOCAL_BARRIER();
}

// Counts one digit. `lane` numbers the digits that one work-item counts in a row, so that they use
// different counters.
INLINED void tally_count(local uint *tally, uint digit, uint lane) {
#if GROUP == 1
    tally[digit * COPIES + lane % COPIES]++;
#else
    atomic_inc(&tally[digit * COPIES + LOCAL_ID % COPIES]);
#endif
}

// Returns the sum of a digit's counters. Each work-item starts at another counter, and so in another bank.
INLINED uint tally_total(local const uint *tally, uint digit) {
    uint total = 0;
    for (uint i = 0; i < COPIES; i++) total += tally[digit * COPIES + (LOCAL_ID + i) % COPIES];
    return total;
}
