// A group's running sums of ROWS * WIDTH values of type Summand.
#pragma once
#include "group.h"

typedef struct {
    // The spare column puts the rows in different banks.
    Summand in_row[ROWS][WIDTH + 1];
    Summand before_row[ROWS + 1];
} Prefix;

INLINED void prefix_put(local Prefix *prefix, uint i, Summand value) {
    prefix->in_row[i / WIDTH][i % WIDTH] = value;
}

// Turns each value into the sum of those before it, and leaves the sum of all in `sum`.
#define SCAN_IN_PLACE(values, count, sum)               \
    _Pragma("unroll") for (int i = 0; i < count; i++) { \
        Summand value = values[i];                      \
        values[i] = sum;                                \
        sum += value;                                   \
    }

// All items call this, once they have put their values.
INLINED void prefix_scan(local Prefix *prefix) {
    MEET();
    if (ITEM < ROWS) {
        Summand sum = 0;
        SCAN_IN_PLACE(prefix->in_row[ITEM], WIDTH, sum)
        prefix->before_row[ITEM] = sum;
    }
    MEET();
    if (ITEM == 0) {
        Summand sum = 0;
        SCAN_IN_PLACE(prefix->before_row, ROWS, sum)
        prefix->before_row[ROWS] = sum;
    }
    MEET();
}

INLINED Summand prefix_before(local const Prefix *prefix, uint i) {
    return prefix->before_row[i / WIDTH] + prefix->in_row[i / WIDTH][i % WIDTH];
}

INLINED Summand prefix_total(local const Prefix *prefix) { return prefix->before_row[ROWS]; }
