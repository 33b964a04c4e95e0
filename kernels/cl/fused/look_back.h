// Gives a work-group the sum, by COMBINE, of all chunks before its own, within a single launch. Chunks are numbered
// as their work-groups start, so no work-group waits for one that has not started. This is a variant of Merrill and
// Garland's decoupled look-back.
//
// The sums form a tree of nodes. Level 0 has a node for each chunk, and a node of a higher level is the sum of a
// block of 32 nodes of the level below. A work-group reads the nearest few blocks of level 0, each with one warp.
// It covers the chunks before those with the nearest few blocks of level 1, and so on. The first work-group that
// reads all of a block publishes its sum, some time before others need it. The grouping of the sums does not depend
// on timing, so floats are rounded the same way in each run.
#pragma once
#include "nodes.h"
#include "runs.h"

// These levels are enough for 2^30 chunks.
#define LEVELS 6

// The number of blocks that a work-group reads at each level, of which the nearest is incomplete. With fewer it
// would often wait for a higher node, and with more the reads themselves take longer.
#define NEAR_BLOCKS 3u

// The local memory that the functions of this file need.
typedef struct {
    uint chunk_number;
    Sum of_block[LEVELS * NEAR_BLOCKS];
} LookBack;

// Starts to load the array `x` of the tile at `likely_start` into the cache, one line for each work-item at a time.
#define PREFETCH(x)                                                                    \
    for (uint at = LOCAL_ID * 128; at < TILE * sizeof(x##_Element); at += GROUP * 128) \
        __asm__ volatile("prefetch.global.L2 [%0];" : : "l"((global const char *)(x + likely_start) + at));

// Work-groups start roughly in the order of their ids. So while one waits in `take_chunk`, it can fetch a tile that
// is about to be read, by itself or by another.
#define PREFETCH_TILE()                                    \
    do {                                                   \
        ulong likely_start = get_group_id(0) * chunk;      \
        if (likely_start + TILE <= n) { ARRAYS(PREFETCH) } \
    } while (0)

// Returns the number of the next chunk that no work-group has taken. All work-items must call this.
INLINED uint take_chunk(global ulong *nodes, local LookBack *shared) {
    if (get_num_groups(0) == 1) return 0;
    if (LOCAL_ID == 0) shared->chunk_number = count_start(nodes);
    LOCAL_BARRIER();
    return shared->chunk_number;
}

// Returns the address of a node of the tree. Level 0 has room for a node for each work-group, and each further level
// has half the room of the one below.
INLINED global ulong *tree_node(global ulong *nodes, uint level, uint index) {
    uint room = 2 * get_num_groups(0);
    return node_at(nodes, room - (room >> level) + index);
}

// Publishes the sum of the chunk `number`. All work-items must call this.
INLINED void publish_chunk(global ulong *nodes, uint tag, uint number, Sum sum) {
    if (LOCAL_ID == 0) publish(tree_node(nodes, 0, number), tag, sum);
}

// If the first `count` nodes of a level are to be summed, returns how many nodes of the next level cover those that
// are not in the near blocks.
INLINED uint count_above(uint count) { return max(count / 32, NEAR_BLOCKS - 1) - (NEAR_BLOCKS - 1); }

// Sums the blocks that `sum_before` combines for the chunk `number`. All work-items must call this.
INLINED void look_back(global ulong *nodes, uint tag, uint number, Sum identity, local LookBack *shared) {
    for (uint slot = WARP;; slot += WARPS) {
        uint level = slot / NEAR_BLOCKS, distance = slot % NEAR_BLOCKS, count = number;
        // This tells whether no earlier chunk needs all of the last complete block of the level.
        bool is_first = count % 32 == 0;
        for (uint below = 0; below < level; below++) {
            count = count_above(count);
            is_first &= count % 32 == 0;
        }
        if (count == 0) break;
        uint block = count / 32 - distance, index = block * 32 + LANE;
        Sum sum = identity;
        if (distance <= count / 32 && index < count) sum = receive(tree_node(nodes, level, index), tag);
        sum = scan_lanes(sum);
        if (LANE == 31) {
            if (is_first && distance == 1) publish(tree_node(nodes, level + 1, block), tag, sum);
            shared->of_block[slot] = sum;
        }
    }
}

// Returns the sum of all chunks before the chunk `number`. It needs a barrier after `look_back`.
INLINED Sum sum_before(uint number, Sum identity, local const LookBack *shared) {
    Sum sum = identity;
    for (uint slot = 0, count = number; count > 0; count = count_above(count))
        UNROLLED for (uint distance = 0; distance < NEAR_BLOCKS; distance++, slot++)
            sum = COMBINE(shared->of_block[slot], sum);
    return sum;
}
