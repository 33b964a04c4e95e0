// Particles push each other apart within one cell's width. They are sorted by cell, and `starts` has the
// first of each cell, and then their number.
kernel void repel(global float2 *forces, global const Particle *all, global const uint *starts, int side) {
    float2 here = all[get_global_id(0)].position, force = 0;
    int2 cell = clamp(convert_int2(here), 0, side - 1), low = max(cell - 1, 0), high = min(cell + 1, side - 1);
    for (int y = low.y; y <= high.y; y++) {
        for (uint i = starts[y * side + low.x]; i < starts[y * side + high.x + 1]; i++) {
            float2 away = here - all[i].position;
            force += away * fmax(1 - dot(away, away), 0.0f);
        }
    }
    forces[get_global_id(0)] = force;
}
