// T is an unsigned integer that holds a key's bits. These functions convert the bits to an integer that
// sorts as the key does, and back.
#pragma once

// How one pass of the sort takes its digit from a key.
typedef struct {
    T flip;
    T flip_if_negative;
    uint shift; // The position of the digit's lowest bit.
    uint mask;  // The mask of the digit after the shift, which has up to 8 bits.
} Pass;

// Returns the further bits to flip if the key is negative, and otherwise 0.
static T extra_flip(T bits, Pass pass) { return bits >> (8 * sizeof(T) - 1) ? pass.flip_if_negative : 0; }

static T to_ordered(T bits, Pass pass) { return bits ^ pass.flip ^ extra_flip(bits, pass); }

static T from_ordered(T key, Pass pass) { return key ^ pass.flip ^ extra_flip(key ^ pass.flip, pass); }

static uint digit_of(T ordered, Pass pass) { return ordered >> pass.shift & pass.mask; }
