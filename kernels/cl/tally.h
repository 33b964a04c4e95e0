// A work-group's counts of 256 digits. Work-items spread over COPIES counters for each, to collide less.
#pragma once
#include "group.h"

INLINED void tally_clear(local uint *tally) {
    for (uint i = ITEM; i < DIGITS * COPIES; i += GROUP) tally[i] = 0;
    MEET();
}

// `lane` tells apart the digits that one work-item counts in a row.
INLINED void tally_count(local uint *tally, uint digit, uint lane) {
#if GROUP == 1
    tally[digit * COPIES + lane % COPIES]++;
#else
    atomic_inc(&tally[digit * COPIES + ITEM % COPIES]);
#endif
}

// Each work-item starts at another copy, and so in another bank.
INLINED uint tally_total(local const uint *tally, uint digit) {
    uint total = 0;
    for (uint i = 0; i < COPIES; i++) total += tally[digit * COPIES + (ITEM + i) % COPIES];
    return total;
}
