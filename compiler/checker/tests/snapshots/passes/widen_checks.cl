typedef struct { int first, second; } Pair;

kernel void k(global int *out, global const Pair *pairs) {
    out[0] = pairs[out[0]].second;
}
