#include <product.h>

typedef enum { KEEP, SKIP } Mode;
typedef struct { TYPE factor; Mode mode; } Setting;

kernel void weigh(global TYPE *out, global const Sample *samples, Setting setting) {
    Sample sample = samples[get_global_id(0)];
    if (setting.mode == KEEP) out[get_global_id(0)] = PRODUCT(sample.count, setting.factor);
}

kernel void gen(global TYPE *in) { in[get_global_id(0)] += 1; }
