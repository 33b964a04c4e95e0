// Kernels whose written indices come from data, so that no launch can prove them free of races.

kernel void scatter(global float *y, global const float *x, global const int *targets) {
    int i = get_global_id(0);
    y[targets[i]] = x[i];
}

// Adds a step to the chosen rows of a table, as the training of an embedding does.
kernel void update_rows(global float *table, global const float *steps, global const int *rows, float rate) {
    int column = get_global_id(0), width = get_global_size(0), i = get_global_id(1);
    table[rows[i] * width + column] += rate * steps[i * width + column];
}

kernel void compact(global float *kept, global int *count, global const float *x, float limit) {
    float value = x[get_global_id(0)];
    if (value < limit) kept[atomic_inc(count)] = value;
}

// This is the last pass of a counting sort.
kernel void place_in_buckets(global float *sorted, global int *cursors, global const float *x, global const int *buckets) {
    int i = get_global_id(0);
    sorted[atomic_inc(&cursors[buckets[i]])] = x[i];
}

// Decodes run lengths.
kernel void fill_runs(global float *out, global const float *values, global const int *starts) {
    int run = get_global_id(0);
    for (int i = starts[run]; i < starts[run + 1]; i++) out[i] = values[run];
}

// Reorders each tile in local memory, so that both its loads and its stores are consecutive.
kernel void shuffle_tiles(global float *out, global const float *x, global const int *targets) {
    local float tile[256];
    int i = get_global_id(0);
    tile[targets[i]] = x[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[get_local_id(0)];
}
