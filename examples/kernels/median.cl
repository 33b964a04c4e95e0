// Sorts this work-item's `width` elements of `x` into `window`, and writes the middle one.
#define MEDIAN(window, width)                                                                     \
    for (uint i = 0; i < width; i++) {                                                            \
        int next = x[get_global_id(0) + i];                                                       \
        uint place = i;                                                                           \
        for (; place > 0 && window[place - 1] > next; place--) window[place] = window[place - 1]; \
        window[place] = next;                                                                     \
    }                                                                                             \
    out[get_global_id(0)] = window[width / 2]

// The other kernels' functions give no WIDTH.
#ifndef WIDTH
#define WIDTH 1
#endif

kernel void in_private(global int *out, global const int *x) {
    int window[WIDTH];
    MEDIAN(window, WIDTH);
}

kernel void in_local(global int *out, global const int *x, uint width, local int *room) {
    local int *window = room + get_local_id(0) * width;
    MEDIAN(window, width);
}

kernel void in_global(global int *out, global const int *x, uint width, global int *room) {
    global int *window = room + get_global_id(0) * width;
    MEDIAN(window, width);
}
