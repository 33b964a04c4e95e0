// LANES keys of type T, which are loaded at once. Buffers and chunks start at whole vectors.
#pragma once

#define JOINED(a, b) a##b
#define JOIN(a, b) JOINED(a, b)

typedef JOIN(T, LANES) Vector;

typedef union {
    Vector all;
    T lane[LANES];
} Lanes;

static Vector load(global const T *x, size_t vector) { return ((global const Vector *)x)[vector]; }
