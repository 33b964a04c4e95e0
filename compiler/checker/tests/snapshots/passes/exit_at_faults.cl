kernel void k(global int *out, global const int *next) {
    int at = 0, length = 0;
    for (; at >= 0; at = next[at]) length++;
    out[0] = length;
}
