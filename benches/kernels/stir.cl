// Takes a time that grows with `turns`.
kernel void stir(global uint *out, global const uint *x, uint turns) {
    uint v = x[get_global_id(0)];
    for (uint i = 0; i < turns; i++) v = v * v + i;
    out[get_global_id(0)] = v;
}
