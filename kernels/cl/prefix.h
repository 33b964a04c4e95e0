// A work-group's running sums, by COMBINE, of ROWS * WIDTH values of type Sum.
#pragma once
#include "group.h"

// The local memory for the running sums, within each row and over the rows.
typedef struct {
    // The spare column puts the rows in different banks.
    Sum in_row[ROWS][WIDTH + 1];
    Sum before_row[ROWS + 1];
} Prefix;

// Stores the value with the index `i`.
INLINED void prefix_put(local Prefix *prefix, uint i, Sum value) {
    prefix->in_row[i / WIDTH][i % WIDTH] = value;
}

// A work-group is smaller than usual only if its values are large. A GPU's compiler can take minutes for an unrolled
// loop over those.
#if GROUP < 256
#define UNROLLED_IF_SMALL _Pragma("unroll 1")
#else
#define UNROLLED_IF_SMALL UNROLLED
#endif

// Turns each value into the sum of those before it, and leaves the sum of all in `sum`.
#define SCAN_IN_PLACE(values, count, sum)               \
    UNROLLED_IF_SMALL for (int i = 0; i < count; i++) { \
        Sum value = values[i];                          \
        values[i] = sum;                                \
        sum = COMBINE(sum, value);                      \
    }

// Computes the running sums. All work-items must call this, once they have stored their values.
INLINED void prefix_scan(local Prefix *prefix, Sum identity) {
    LOCAL_BARRIER();
    if (LOCAL_ID < ROWS) {
        Sum sum = identity;
        SCAN_IN_PLACE(prefix->in_row[LOCAL_ID], WIDTH, sum)
        prefix->before_row[LOCAL_ID] = sum;
    }
    LOCAL_BARRIER();
    if (LOCAL_ID == 0) {
        Sum sum = identity;
        SCAN_IN_PLACE(prefix->before_row, ROWS, sum)
        prefix->before_row[ROWS] = sum;
    }
    LOCAL_BARRIER();
}

// Returns the sum of the values before the index `i`, after `prefix_scan`.
INLINED Sum prefix_before(local const Prefix *prefix, uint i) {
    return COMBINE(prefix->before_row[i / WIDTH], prefix->in_row[i / WIDTH][i % WIDTH]);
}

// Returns the sum of all values, after `prefix_scan`.
INLINED Sum prefix_total(local const Prefix *prefix) { return prefix->before_row[ROWS]; }
