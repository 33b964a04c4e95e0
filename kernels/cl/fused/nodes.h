// Lets the work-groups of one launch pass sums to each other, through nodes in global memory.
//
// clbind-kernels defines NODES, that memory, and TAG, a number that is in the upper half of none of its words when
// the launch starts. The first word counts the work-groups that have started, and is 0 between launches. A node has
// one word for each 32 bits of its Sum, with TAG in the upper half. A word is stored whole, so no fence is needed.
#pragma once
#include "../warp.h"

// Returns the address of a node. The counter takes the room of one node, ahead of the others.
INLINED global ulong *node_at(global ulong *nodes, uint index) { return nodes + (ulong)(index + 1) * NODE_WORDS; }

// Counts this work-group as started, and returns the number of those that were counted before it. Exactly one
// work-item of each work-group must call this.
INLINED uint count_start(global ulong *nodes) {
    uint earlier, last = get_num_groups(0) - 1;
    // The instruction sets the counter back to 0 when it returns `last`.
    __asm__ volatile("atom.global.inc.u32 %0, [%1], %2;" : "=r"(earlier) : "l"(nodes), "r"(last));
    return earlier;
}

// Stores a node's sum for other work-groups to read.
INLINED void publish(global ulong *node, uint tag, Sum sum) {
    WITH_WORDS(Sum) sent = {sum};
    UNROLLED for (uint word = 0; word < WORDS_OF(Sum); word++)
        __asm__ volatile("st.relaxed.gpu.global.u64 [%0], %1;"
                         :
                         : "l"(node + word), "l"(upsample(tag, sent.words[word])));
}

// Waits until all words of a node are published, and returns its sum. The work-group that publishes the node must
// have started, since it might otherwise be waiting for this one to end.
INLINED Sum receive(global ulong *node, uint tag) {
    WITH_WORDS(Sum) received;
    bool is_published;
    do {
        is_published = true;
        UNROLLED for (uint word = 0; word < WORDS_OF(Sum); word++) {
            ulong both;
            __asm__ volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(both) : "l"(node + word));
            received.words[word] = (uint)both;
            is_published &= both >> 32 == tag;
        }
    } while (!is_published);
    return received.value;
}
