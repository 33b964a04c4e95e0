typedef struct { float gain; bool is_flipped; short taps[2]; } Lens;

constant int TABLE[3] = { 10, 20, 30 };

int helper(int x) { return x + 1; }

// The entry after `at`.
int look_up(int at) { return TABLE[helper(at)]; }

Lens flipped(Lens lens) {
    lens.is_flipped = !lens.is_flipped;
    lens.taps[1] += lens.taps[0];
    return lens;
}

int helper_of_kernel(int x) { return x - 1; }

kernel void map(global int *x) { x[get_global_id(0)] = helper_of_kernel(F(x[get_global_id(0)])) + 1; }
