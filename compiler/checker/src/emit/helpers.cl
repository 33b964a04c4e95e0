// The functions and types that an emitted program may use. Each follows a line that gives its section's name, and
// is emitted at its first use, without comments. The emitter replaces each word that starts with a dollar sign.

// section: pointer
// A pointer that carries its bounds. The length counts bytes, and the index counts in the base's type. The origin
// is the number of the object, or 0 for the null pointer.
typedef struct {
    $SPACE$TYPE *base;
    ulong length;
    ulong index;
    uint origin;
} $NAME;

// section: expect
// Notes a work-item's first fault unless the condition holds, and returns the condition. A branch costs a GPU no
// more than selects do, and a CPU half as much.
static bool $NAME(private clbind_state *state, bool holds, uint site, uint origin, ulong offset, ulong length) {
    if (!holds && state->site == 0) {
        state->site = site;
        state->origin = origin;
        state->offset = offset;
        state->length = length;
    }
    return holds;
}

// section: expect_and_record
// Unless the condition holds, writes a work-item's first fault to the launch's record, as the section `record_fault` does.
// The loop keeps NVIDIA's compiler from computing the ids ahead, in registers that the kernel needs.
static bool $NAME(private clbind_state *state, bool holds, uint site, uint origin, ulong offset, ulong length) {
    if (!holds && state->site == 0) {
        state->site = 1;
        global ulong *record = state->records + $WORDS * state->index;
        if (atomic_cmpxchg((global uint *)record, 0u, site) == 0) {
            ((global uint *)record)[1] = origin;
            record[1] = offset;
            record[2] = length;
            #pragma unroll 1
            for (uint dimension = 0; dimension < 3; dimension++) record[3 + dimension] = get_global_id(dimension);
        }
    }
    return holds;
}

// section: check_bounds
// Tests that an object of `length` bytes has `bytes` of them at an index that counts in steps of `unit`. With `?:`
// in place of `min`, LLVM would make an instruction that Oclgrind lacks.
static bool $NAME(private clbind_state *state, ulong index, ulong length, ulong unit, ulong bytes, bool is_aligned, uint origin, uint site) {
    ulong end = (length + unit - min(bytes, length + unit)) / unit;
    return clbind_expect(state, (index < end) & is_aligned, site, origin, index, length);
}

// section: scale
// Multiplies a count by a stride. A product beyond the limit, on either side, becomes the limit.
static ulong $NAME(ulong count, ulong stride) {
    ulong most = $FAR / stride;
    return count + most <= 2 * most ? count * stride : $FAR;
}

// section: pack
// Returns a pointer in the form that memory holds. An offset that does not fit becomes the greatest one.
static ulong $NAME(uint origin, ulong offset) {
    ulong count = 1UL << $BITS;
    return (ulong)origin << $BITS | (offset + count / 2 < count ? offset % count : count / 2 - 1);
}

// section: lacks_quotient_unsigned
// Returns the mask of the lanes in which a division has no result.
static $MASK $NAME($TYPE dividend, $TYPE divisor) {
    return divisor == ($TYPE)(0);
}

// section: lacks_quotient_signed
// Returns the mask of the lanes in which a division has no result. The least integer divided by -1 overflows.
static $MASK $NAME($TYPE dividend, $TYPE divisor) {
    return divisor == ($TYPE)(0) || (dividend == ($TYPE)($LEAST) && divisor == ($TYPE)(-1));
}

// section: check_quotient
// Tests that a division has a result in the chosen lanes. The fault's offset is 0 for a division by zero.
static bool $NAME(private clbind_state *state, $TYPE dividend, $TYPE divisor, $MASK chosen, uint site) {
    bool fails = $ANY($LACKS_QUOTIENT(dividend, divisor) & chosen);
    bool is_by_zero = $ANY((divisor == ($TYPE)(0)) & chosen);
    return clbind_expect(state, !fails, site, 0, !is_by_zero, 0);
}

// section: divide
// Divides or takes the remainder, and gives zero in each lane that has no result.
static $TYPE $NAME($TYPE dividend, $TYPE divisor) {
    $MASK fails = $LACKS_QUOTIENT(dividend, divisor);
    return fails ? ($TYPE)(0) : dividend $OPERATOR (fails ? ($TYPE)(1) : divisor);
}

// section: abs
// A driver's own `abs` may negate the least signed integer, which overflows.
static $UNSIGNED $NAME($TYPE value) {
    $UNSIGNED bits = as_$UNSIGNED(value);
    return min(bits, ($UNSIGNED)(-bits));
}

// section: abs_diff
// A driver's own `abs_diff` may subtract signed integers, which can overflow.
static $UNSIGNED $NAME($TYPE first, $TYPE second) {
    return as_$UNSIGNED(max(first, second)) - as_$UNSIGNED(min(first, second));
}

// section: sampler
constant sampler_t $NAME = CLK_NORMALIZED_COORDS_$NORMALIZED | CLK_ADDRESS_$ADDRESSING | CLK_FILTER_$FILTER;

// section: accessed_type
// A type as an access needs it, which may alias other types or have a lower alignment.
typedef $TYPE __attribute__(($ATTRIBUTES)) $NAME;

// section: side_effect
// A statement that a compiler must keep. On a GPU, a `volatile` variable would need scratch memory. The conditional names
// NVIDIA's, AMD's and Intel's compilers for GPUs, which all take empty assembly.
#if defined(__NV_CL_C_VERSION) || defined(__AMDGCN__) || defined(cl_intel_driver_diagnostics)
#define $NAME() __asm__ volatile("")
#else
#define $NAME() do { volatile uchar effect; effect = 0; } while (0)
#endif

// section: clear_share
// Writes one work-item's share of the zeros that fill an object in local memory, which is aligned for the type.
typedef $TYPE __attribute__((may_alias)) $NAME_unit;
static void $NAME(local uchar *start, uint bytes) {
    uint item = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
    uint items = get_local_size(0) * get_local_size(1) * get_local_size(2);
    #pragma unroll 1
    for (uint i = item; i < bytes / sizeof($TYPE); i += items) ((local $NAME_unit *)start)[i] = 0;
    #pragma unroll 1
    for (uint i = item; i < bytes % sizeof($TYPE); i += items) start[bytes - 1 - i] = 0;
}

// section: record_fault
// Writes a work-item's fault to the launch's record, unless that has one already. The runtime reads this layout.
$ATTRIBUTEstatic void $NAME(private clbind_state *state, global ulong *records, uint index, ulong x, ulong y, ulong z) {
    global ulong *record = records + $WORDS * index;
    if (state->site != 0 && atomic_cmpxchg((global uint *)record, 0u, state->site) == 0) {
        ((global uint *)record)[1] = state->origin;
        record[1] = state->offset;
        record[2] = state->length;
        record[3] = x;
        record[4] = y;
        record[5] = z;
    }
}

