// Work-group `g` works on chunk `g` of the input. A work-group has GROUP work-items, which is a power of
// two and may be 1.
#pragma once

#define FIXED_GROUP_SIZE __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#define LOCAL_ID ((uint)get_local_id(0))

// Functions that take local memory need this, since PoCL 3.1 crashes on a `static` one that is not inlined.
#define INLINED static __attribute__((always_inline))

// The number of values of a byte, by which sorts and histograms count.
#define DIGITS 256

#define UNROLLED _Pragma("unroll")

// A work-group of one work-item gets no barrier, which would keep a CPU's compiler from optimising the loop
// around it.
//
// Each kernel starts with START_KERNEL. PoCL 7 adds barriers to the loops that it takes to be uniform, and may then
// run the code after them twice in a work-group of one. After a test of the local id, it takes no loop to be uniform.
#if GROUP == 1
#define START_KERNEL() volatile size_t only_id = get_local_id(0); if (only_id != 0) return
#define LOCAL_BARRIER()
#else
#define START_KERNEL()
#define LOCAL_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#endif

// Returns the index of the first element of this work-group's chunk.
static ulong chunk_start(uint chunk) { return (ulong)get_group_id(0) * chunk; }

// Returns the number of elements in this work-group's chunk, which is less than `chunk` at the end of the
// input.
static uint chunk_length(ulong n, uint chunk) { return min(n - chunk_start(chunk), (ulong)chunk); }
