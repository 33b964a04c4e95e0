// A tile is what a group holds at once: each work-item has ROUNDS runs of RUN neighbouring items.
//
// clbind-kernels defines the rest for the inputs at hand. INPUTS are the kernel's last parameters.
// ARRAYS(X) lists those that have an element for each item. An input such as INPUT(AT) is its item
// `i`, where AT(x) is the element of the array `x`, and AT_NEXT(x) that of the next item.
#pragma once
#include "../group.h"

#define ITEMS (ROUNDS * RUN)
#define TILE (GROUP * ITEMS)

// Neighbouring work-items have neighbouring runs. A warp's rounds lie side by side.
#if HAS_WARPS
#define FIRST_RUN (ITEM / 32 * ROUNDS * 32 + ITEM % 32)
#define RUN_STEP 32
#else
#define FIRST_RUN (GROUP == 1 ? 0 : ITEM)
#define RUN_STEP GROUP
#endif

// Each index is the work-item's first and a constant, so that it needs no register of its own. Seeing the
// multiple of RUN, the compiler makes one block of random numbers serve four items.
#define FIRST_INDEX ((start / RUN + FIRST_RUN) * RUN)
#define STEP_TO(k) ((k) / RUN * RUN_STEP * RUN + (k) % RUN)

#define FOR_EACH_ITEM UNROLLED for (uint k = 0; k < ITEMS; k++)
#define FOR_EACH_ROUND UNROLLED for (uint round = 0; round < ROUNDS; round++)
#define FOR_EACH_ITEM_OF_ROUND UNROLLED for (uint k = round * RUN; k < (round + 1) * RUN; k++)

// The tiles of a chunk, each from `start`. They are whole, unless `end` is nearer than that.
#define FOR_EACH_TILE(number) \
    for (ulong start = (ulong)(number) * chunk, end = min(n, start + chunk); start < end; start += TILE)
#define IS_WHOLE (end - start >= TILE)
#define EXISTS(k) ((int)STEP_TO(k) < (int)(end - FIRST_INDEX))

// A run of `x`, which moves as the widest words that divide it. Buffers start at whole words.
#define WORDS_IN_RUN(x) (RUN * sizeof(x##_Element) / sizeof(x##_Word))
#define RUN_TYPE(x) union { x##_Element at[RUN]; x##_Word words[WORDS_IN_RUN(x)]; }
#define FOR_EACH_WORD(x) UNROLLED for (uint word = 0; word < WORDS_IN_RUN(x); word++)
#define WORD_OF(x) ((global x##_Word *)(x + FIRST_INDEX))[round * RUN_STEP * WORDS_IN_RUN(x) + word]

#define FETCH(x)                 \
    RUN_TYPE(x) x##_runs[ROUNDS]; \
    FOR_EACH_ROUND FOR_EACH_WORD(x) x##_runs[round].words[word] = WORD_OF(x);

#define NEXT_INDEX min(i + 1, n - 1)
#define IN_MEMORY(x) x[i]
#define IN_MEMORY_NEXT(x) x[NEXT_INDEX]
#define FETCHED(x) x##_runs[k / RUN].at[k % RUN]
#define FETCHED_NEXT(x) ((k + 1) % RUN ? x##_runs[k / RUN].at[(k + 1) % RUN] : x[NEXT_INDEX])

// Runs TAKE(AT) for each item `k` that exists. A whole tile's loads all start before one is needed.
#define LOAD_TILE(TAKE)                        \
    if (IS_WHOLE) {                            \
        ARRAYS(FETCH)                          \
        FOR_EACH_ITEM {                        \
            ulong i = FIRST_INDEX + STEP_TO(k); \
            TAKE(FETCHED);                     \
        }                                      \
    } else {                                   \
        FOR_EACH_ITEM if (EXISTS(k)) {         \
            ulong i = FIRST_INDEX + STEP_TO(k); \
            TAKE(IN_MEMORY);                   \
        }                                      \
    }

#define STORE_TILE(x, items)                                           \
    if (IS_WHOLE) {                                                    \
        FOR_EACH_ROUND {                                               \
            RUN_TYPE(x) run;                                           \
            FOR_EACH_ITEM_OF_ROUND run.at[k % RUN] = items[k];         \
            FOR_EACH_WORD(x) WORD_OF(x) = run.words[word];             \
        }                                                              \
    } else {                                                           \
        FOR_EACH_ITEM if (EXISTS(k)) x[FIRST_INDEX + STEP_TO(k)] = items[k]; \
    }
