// Vectors of LANES keys of type T, which are loaded at once. That is aligned, since buffers and chunks
// start at whole vectors.
#pragma once

// JOIN pastes two tokens after expanding them.
#define JOINED(a, b) a##b
#define JOIN(a, b) JOINED(a, b)

typedef JOIN(T, LANES) Vector;

typedef union {
    Vector all;
    T lane[LANES];
} Lanes;

static Vector load(global const T *x, size_t vector) { return ((global const Vector *)x)[vector]; }
