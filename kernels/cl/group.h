// Work-group `g` works on chunk `g` of the input. It has GROUP work-items, a power of two that may be 1.
#pragma once

#define GROUPED __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#define ITEM ((uint)get_local_id(0))

// For functions that take local memory: PoCL 3.1 crashes on a `static` one that is not inlined.
#define INLINED static __attribute__((always_inline))

// The values of a byte, by which sorts and histograms count.
#define DIGITS 256

#define UNROLLED _Pragma("unroll")

// Even for a single work-item, a barrier keeps a CPU's compiler from optimising the loop around it.
#if GROUP == 1
#define MEET()
#else
#define MEET() barrier(CLK_LOCAL_MEM_FENCE)
#endif

static ulong chunk_start(uint chunk) { return (ulong)get_group_id(0) * chunk; }

static uint chunk_length(ulong n, uint chunk) { return min(n - chunk_start(chunk), (ulong)chunk); }
