// Philox4x32-10, of Salmon, Moraes, Dror and Shaw: "Parallel random numbers: as easy as 1, 2, 3" (2011).
#pragma once

static uint4 philox(uint4 counter, uint2 key) {
    #pragma unroll
    for (int i = 0; i < 10; i++) {
        ulong first = 0xD2511F53UL * counter.x, second = 0xCD9E8D57UL * counter.z;
        uint2 high = (uint2)((uint)(second >> 32), (uint)(first >> 32)) ^ counter.yw ^ key;
        counter = (uint4)(high.x, (uint)second, high.y, (uint)first);
        key += (uint2)(0x9E3779B9u, 0xBB67AE85u);
    }
    return counter;
}

// Word `index` of a seed's stream, of which each block of four has its number as the counter.
static uint random_word(ulong seed, ulong index) {
    uint4 counter = (uint4)((uint)(index >> 2), (uint)(index >> 34), 0, 0);
    uint4 block = philox(counter, (uint2)((uint)seed, (uint)(seed >> 32)));
    uint2 pair = index & 2 ? block.zw : block.xy;
    return index & 1 ? pair.y : pair.x;
}

// Two words of the stream, with the first below.
static ulong random_pair(ulong seed, ulong index) {
    return upsample(random_word(seed, 2 * index + 1), random_word(seed, 2 * index));
}
