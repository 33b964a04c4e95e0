// A tile is the items that a work-group holds at once. Each work-item has ROUNDS runs of RUN neighbouring
// items.
//
// clbind-kernels defines these macros for the caller's inputs. INPUTS are the kernel's last parameters.
// ARRAYS(X) applies X to each of them that has an element for each item. An input such as INPUT(AT)
// computes its item `i`, where AT(x) is that item's element of the array `x`, and AT_NEXT(x) is the next
// item's.
#pragma once
#include "../group.h"

// The number of items that a work-item holds, and the number in a tile.
#define ITEMS (ROUNDS * RUN)
#define TILE (GROUP * ITEMS)

// FIRST_RUN is a work-item's first run in the tile, and RUN_STEP is the distance to its next. Neighbouring
// work-items have neighbouring runs, and a warp's rounds lie side by side.
#if HAS_WARPS
#define FIRST_RUN (LOCAL_ID / 32 * ROUNDS * 32 + LOCAL_ID % 32)
#define RUN_STEP 32
#else
#define FIRST_RUN (GROUP == 1 ? 0 : LOCAL_ID)
#define RUN_STEP GROUP
#endif

// The index of a work-item's item `k` is FIRST_INDEX plus the constant STEP_TO(k), so it needs no register
// of its own. Since FIRST_INDEX is visibly a multiple of RUN, the compiler makes one block of random
// numbers serve four items.
#define FIRST_INDEX ((start / RUN + FIRST_RUN) * RUN)
#define STEP_TO(k) ((k) / RUN * RUN_STEP * RUN + (k) % RUN)

#define FOR_EACH_ITEM UNROLLED for (uint k = 0; k < ITEMS; k++)
#define FOR_EACH_ROUND UNROLLED for (uint round = 0; round < ROUNDS; round++)
#define FOR_EACH_ITEM_OF_ROUND UNROLLED for (uint k = round * RUN; k < (round + 1) * RUN; k++)

// Loops over the tiles of the chunk `number`, each of which begins at `start`. A tile is whole unless `end`
// comes first.
#define FOR_EACH_TILE(number) \
    for (ulong start = (ulong)(number) * chunk, end = min(n, start + chunk); start < end; start += TILE)
#define IS_WHOLE (end - start >= TILE)
#define EXISTS(k) ((int)STEP_TO(k) < (int)(end - FIRST_INDEX))

// A run of the array `x` is loaded and stored as the widest words that divide it. That is aligned, since
// buffers start at whole words.
#define WORDS_IN_RUN(x) (RUN * sizeof(x##_Element) / sizeof(x##_Word))
#define RUN_TYPE(x) union { x##_Element at[RUN]; x##_Word words[WORDS_IN_RUN(x)]; }
#define FOR_EACH_WORD(x) UNROLLED for (uint word = 0; word < WORDS_IN_RUN(x); word++)
#define WORD_OF(x) ((global x##_Word *)(x + FIRST_INDEX))[round * RUN_STEP * WORDS_IN_RUN(x) + word]

// Loads all of a work-item's runs of the array `x` into private memory.
#define FETCH(x)                  \
    RUN_TYPE(x) x##_runs[ROUNDS]; \
    FOR_EACH_ROUND FOR_EACH_WORD(x) x##_runs[round].words[word] = WORD_OF(x);

// IN_MEMORY and FETCHED are the two values of an input's AT. The first reads an element from global memory,
// and the second from what FETCH has loaded.
#define NEXT_INDEX min(i + 1, n - 1)
#define IN_MEMORY(x) x[i]
#define IN_MEMORY_NEXT(x) x[NEXT_INDEX]
#define FETCHED(x) x##_runs[k / RUN].at[k % RUN]
#define FETCHED_NEXT(x) ((k + 1) % RUN ? x##_runs[k / RUN].at[(k + 1) % RUN] : x[NEXT_INDEX])

// Runs TAKE(AT) for each of a work-item's items `k` that exists. For a whole tile, all loads start before
// the first is needed.
#define LOAD_TILE(TAKE)                         \
    if (IS_WHOLE) {                             \
        ARRAYS(FETCH)                           \
        FOR_EACH_ITEM {                         \
            ulong i = FIRST_INDEX + STEP_TO(k); \
            TAKE(FETCHED);                      \
        }                                       \
    } else {                                    \
        FOR_EACH_ITEM if (EXISTS(k)) {          \
            ulong i = FIRST_INDEX + STEP_TO(k); \
            TAKE(IN_MEMORY);                    \
        }                                       \
    }

// Stores each of a work-item's `items` that exists to its place in the array `x`.
#define STORE_TILE(x, items)                                                 \
    if (IS_WHOLE) {                                                          \
        FOR_EACH_ROUND {                                                     \
            RUN_TYPE(x) run;                                                 \
            FOR_EACH_ITEM_OF_ROUND run.at[k % RUN] = items[k];               \
            FOR_EACH_WORD(x) WORD_OF(x) = run.words[word];                   \
        }                                                                    \
    } else {                                                                 \
        FOR_EACH_ITEM if (EXISTS(k)) x[FIRST_INDEX + STEP_TO(k)] = items[k]; \
    }
