// Takes a time that grows with `delay`, and returns true. A xorshift generator never reaches 0, but a compiler cannot
// know that, and so keeps the loop. NVIDIA's removes one that only has a volatile counter.
bool spin(int delay) {
    uint state = 1;
    for (int i = 0; i < delay; i++) {
        state ^= state << 7;
        state ^= state >> 9;
    }
    return state != 0;
}
