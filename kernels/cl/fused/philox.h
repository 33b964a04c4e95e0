// Philox4x32-10, of Salmon, Moraes, Dror and Shaw: "Parallel random numbers: as easy as 1, 2, 3" (2011).
// Each random input pastes this file into the program, so it needs a guard that works without `#include`.
#ifndef PHILOX_H
#define PHILOX_H

// Returns the block of four random words for this counter and key.
static __attribute__((always_inline)) uint4 philox(uint4 counter, uint2 key) {
    uint x = counter.x, y = counter.y, z = counter.z, w = counter.w;
    #pragma unroll
    for (uint i = 0; i < 10; i++) {
        ulong first = 0xD2511F53UL * x, second = 0xCD9E8D57UL * z;
        x = second >> 32 ^ y ^ (key.x + i * 0x9E3779B9u);
        y = second;
        z = first >> 32 ^ w ^ (key.y + i * 0xBB67AE85u);
        w = first;
    }
    return (uint4)(x, y, z, w);
}

// Returns word `index` of a seed's stream. Each block of four words uses its own number as the counter.
static __attribute__((always_inline)) uint random_word(ulong seed, ulong index) {
    uint4 counter = (uint4)((uint)(index >> 2), (uint)(index >> 34), 0, 0);
    uint4 block = philox(counter, (uint2)((uint)seed, (uint)(seed >> 32)));
    uint2 pair = index & 2 ? block.zw : block.xy;
    return index & 1 ? pair.y : pair.x;
}

// Returns pair `index` of a seed's stream as 64 bits, with the first word in the lower half.
static __attribute__((always_inline)) ulong random_pair(ulong seed, ulong index) {
    return upsample(random_word(seed, 2 * index + 1), random_word(seed, 2 * index));
}

#endif
