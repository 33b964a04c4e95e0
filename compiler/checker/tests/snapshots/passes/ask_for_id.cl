typedef struct { long4 values; } Wide;

kernel void k(global long *x, Wide wide) { *x = wide.values.x; }
