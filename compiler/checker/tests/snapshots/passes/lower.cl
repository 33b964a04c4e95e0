int next(int *count) { return ++*count; }

kernel void k(global int *x, global const float *weights, int n) {
    int count = 0;
    x[next(&count)] = count + next(&count);
    for (int i = 0; i < n && weights[i] > 0; i++) {
        if (i == 2) continue;
        x[i] /= n;
    }
    switch (n) {
    case 1:
    case 2: x[0] = weights[0];
    default: break;
    }
}
