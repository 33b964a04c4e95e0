// Operations on NVIDIA's warps, through PTX for compute capability 7.0. All 32 lanes must call them
// together.
#pragma once
#include "group.h"

#define WARP (LOCAL_ID / 32)
#define LANE (LOCAL_ID % 32)
#define WARPS (GROUP / 32)
// A mask of the lanes below this one.
#define LOWER_LANES ((1u << LANE) - 1)

#define WARP_BARRIER() __asm__ volatile("bar.warp.sync 0xffffffff;")

// WITH_WORDS is a union that shows a value of any type as 32-bit words.
#define WORDS_OF(Type) ((sizeof(Type) + 3) / 4)
#define WITH_WORDS(Type) union { Type value; uint words[WORDS_OF(Type)]; }

// Replaces `variable` with its value in another lane, which `instruction` chooses by `operand`.
#define SHUFFLE(instruction, Type, variable, operand)                                       \
    do {                                                                                    \
        WITH_WORDS(Type) moved = {variable};                                                \
        UNROLLED for (uint word = 0; word < WORDS_OF(Type); word++)                         \
            __asm__ volatile(instruction : "+r"(moved.words[word]) : "r"((uint)(operand))); \
        variable = moved.value;                                                             \
    } while (0)

// The instructions for SHUFFLE, which read from `operand` lanes below, or from lane `operand`.
#define FROM_BELOW "shfl.sync.up.b32 %0, %0, %1, 0, 0xffffffff;"
#define FROM_LANE "shfl.sync.idx.b32 %0, %0, %1, 31, 0xffffffff;"
