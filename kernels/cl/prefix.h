// A group's running sums, by COMBINE, of ROWS * WIDTH values of type Sum.
#pragma once
#include "group.h"

typedef struct {
    // The spare column puts the rows in different banks.
    Sum in_row[ROWS][WIDTH + 1];
    Sum before_row[ROWS + 1];
} Prefix;

INLINED void prefix_put(local Prefix *prefix, uint i, Sum value) {
    prefix->in_row[i / WIDTH][i % WIDTH] = value;
}

// Turns each value into the sum of those before it, and leaves the sum of all in `sum`.
#define SCAN_IN_PLACE(values, count, sum)      \
    UNROLLED for (int i = 0; i < count; i++) { \
        Sum value = values[i];                 \
        values[i] = sum;                       \
        sum = COMBINE(sum, value);             \
    }

// All work-items call this, once they have put their values.
INLINED void prefix_scan(local Prefix *prefix, Sum identity) {
    MEET();
    if (ITEM < ROWS) {
        Sum sum = identity;
        SCAN_IN_PLACE(prefix->in_row[ITEM], WIDTH, sum)
        prefix->before_row[ITEM] = sum;
    }
    MEET();
    if (ITEM == 0) {
        Sum sum = identity;
        SCAN_IN_PLACE(prefix->before_row, ROWS, sum)
        prefix->before_row[ROWS] = sum;
    }
    MEET();
}

INLINED Sum prefix_before(local const Prefix *prefix, uint i) {
    return COMBINE(prefix->before_row[i / WIDTH], prefix->in_row[i / WIDTH][i % WIDTH]);
}

INLINED Sum prefix_total(local const Prefix *prefix) { return prefix->before_row[ROWS]; }
