// T is an unsigned integer that holds a key's bits. These make it sort as the key does, and back.
#pragma once

typedef struct {
    T flip;
    T flip_if_negative;
    uint shift; // of the digit that this pass sorts by
    uint mask;  // of that digit, which has up to 8 bits
} Pass;

static T extra_flip(T bits, Pass pass) { return bits >> (8 * sizeof(T) - 1) ? pass.flip_if_negative : 0; }

static T to_ordered(T bits, Pass pass) { return bits ^ pass.flip ^ extra_flip(bits, pass); }

static T from_ordered(T key, Pass pass) { return key ^ pass.flip ^ extra_flip(key ^ pass.flip, pass); }

static uint digit_of(T ordered, Pass pass) { return ordered >> pass.shift & pass.mask; }
