// NVIDIA's warps, through PTX for compute capability 7.0. All 32 lanes call these together.
#pragma once
#include "group.h"

#define WARP (ITEM / 32)
#define LANE (ITEM % 32)
#define WARPS (GROUP / 32)
#define LOWER_LANES ((1u << LANE) - 1)

#define MEET_IN_WARP() __asm__ volatile("bar.warp.sync 0xffffffff;")

#define WORDS_OF(Type) ((sizeof(Type) + 3) / 4)
#define WITH_WORDS(Type) union { Type value; uint words[WORDS_OF(Type)]; }

// Replaces `variable` with that of another lane, which `instruction` finds by `operand`.
#define SHUFFLE(instruction, Type, variable, operand)                                    \
    do {                                                                                 \
        WITH_WORDS(Type) moved = {variable};                                             \
        UNROLLED for (uint word = 0; word < WORDS_OF(Type); word++)                      \
            __asm__ volatile(instruction : "+r"(moved.words[word]) : "r"((uint)(operand))); \
        variable = moved.value;                                                          \
    } while (0)

#define FROM_BELOW "shfl.sync.up.b32 %0, %0, %1, 0, 0xffffffff;"
#define FROM_ABOVE "shfl.sync.down.b32 %0, %0, %1, 31, 0xffffffff;"
#define FROM_LANE "shfl.sync.idx.b32 %0, %0, %1, 31, 0xffffffff;"

// The lanes whose `flag` is not 0.
INLINED uint ballot(uint flag) {
    uint lanes;
    __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
                     : "=r"(lanes)
                     : "r"(flag));
    return lanes;
}
