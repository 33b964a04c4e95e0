// The types and functions of an instrumented program. The format is that of `helpers.cl`.

// section: instrument_types
// What a launch gives to the instruments. `starts` says where the shadows are, in cells or in bytes of definedness.
typedef struct {
    global ulong *records;
    global uchar *shadows;
    ulong starts[$SHADOWS], width, height, first_item, loop_limit;
} clbind_launch;
// What the instruments keep for one work-item. `clock` counts its barriers for each kind of fence.
typedef struct {
    ulong iterations;
    uint clock[$FENCES];
    uchar definedness[$DEFINEDNESS];
} clbind_own;

// section: report
// Unless the condition holds, writes a fault to the launch's record for its rank, and returns the condition. The work-item
// goes on as if nothing had happened.
static bool $NAME(private clbind_state *state, uint rank, bool holds, uint site, uint origin, ulong offset, ulong length) {
    global ulong *record = state->launch->records + $WORDS * rank;
    if (!holds && atomic_cmpxchg((global uint *)record, 0u, site) == 0) {
        ((global uint *)record)[1] = origin;
        record[1] = offset;
        record[2] = length;
        record[3] = $global_id0;
        record[4] = $global_id1;
        record[5] = $global_id2;
    }
    return holds;
}

// section: count_iteration
// Counts an iteration. Returns the count if it is past the limit, and otherwise 0.
static ulong $NAME(private clbind_state *state) {
    ulong count = ++state->own->iterations;
    return count > state->launch->loop_limit ? count : 0;
}

// section: group_number
static ulong $NAME(private clbind_state *state) {
    return ($group_id2 * $num_groups1 + $group_id1) * $num_groups0 + $group_id0;
}

// section: items_by_group
// Numbers the work-items one work-group after another.
static uint clbind_group_size(private clbind_state *state) {
    return $local_size0 * $local_size1 * $local_size2;
}
static uint $NAME(private clbind_state *state) {
    uint position = ($local_id2 * $local_size1 + $local_id1) * $local_size0 + $local_id0;
    return (uint)clbind_group_number(state) * clbind_group_size(state) + position;
}

// section: items_by_row
// Numbers the work-items row by row, as if each were a work-group.
static uint clbind_group_size(private clbind_state *state) {
    return 1;
}
static uint $NAME(private clbind_state *state) {
    return ($global_id2 * state->launch->height + $global_id1) * state->launch->width + $global_id0 - state->launch->first_item;
}

// section: pass_barrier
// Advances a clock, whose low bits count the barriers of the sub-group since the last barrier of the work-group. Returns 0, or
// else the greatest count if that has been reached.
static ulong $NAME(private clbind_state *state, ulong fence, ulong is_of_sub_group) {
    uint low_bits = (1u << $SUB_GROUP_BITS) - 1;
    uint clock = state->own->clock[fence];
    if (is_of_sub_group && (clock & low_bits) == low_bits) return max(low_bits, 1u);
    uint next = is_of_sub_group ? clock + 1 : (clock | low_bits) + 1;
    if (next >> $CLOCK_BITS != 0) return max(clock >> $SUB_GROUP_BITS, 1u);
    state->own->clock[fence] = next;
    return 0;
}

// section: watch
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
// Reads a word that other work-items may be changing. The conditional names processors that load 64 bits in one piece.
static ulong clbind_peek(volatile global ulong *word) {
#if defined(__NV_CL_C_VERSION) || defined(__AMDGCN__) || defined(__x86_64__) || defined(__aarch64__)
    return *word;
#else
    return atom_add(word, 0UL);
#endif
}
static uint clbind_clock_of(ulong record) {
    return record >> $CLOCK_SHIFT;
}
// Returns 0 if an earlier access happens before a later one. Otherwise their work-items are in one sub-group for 1, in one
// work-group for 2, and in different work-groups for 3.
static uint clbind_distance(private clbind_state *state, ulong earlier, ulong later) {
    uint size = clbind_group_size(state), first = earlier, second = later;
    if (first / size != second / size) return 3;
    uint before = clbind_clock_of(earlier), after = clbind_clock_of(later);
    if (before >> $SUB_GROUP_BITS < after >> $SUB_GROUP_BITS) return 0;
    if (((earlier | later) >> $COPY_BIT & 1) != 0) return earlier == later ? 0 : 2;
    if (first == second) return 0;
    if (before >> $SUB_GROUP_BITS != after >> $SUB_GROUP_BITS || first % size / $SUB_GROUP_SIZE != second % size / $SUB_GROUP_SIZE) return 2;
    return before < after ? 0 : 1;
}
// Adds an access to the two records of its kind. The first is the latest access that is ordered after all that were there before
// it. The second is the one that is farthest from the first. Whatever races with any access so far then races with one of them.
// `first` is a guess of the first record.
static void clbind_record(private clbind_state *state, volatile global ulong *records, ulong first, ulong own) {
    uint distance;
    for (;;) {
        distance = first == 0 ? 0 : clbind_distance(state, first, own);
        if (distance != 0) break;
        if (first != 0 && clbind_clock_of(first) == clbind_clock_of(own)) return;
        ulong seen = atom_cmpxchg(records, first, own);
        if (seen == first) return;
        first = seen;
    }
    ulong second = clbind_peek(records + $BLOCK);
    while (second == 0 || clbind_distance(state, second, first) < distance) {
        ulong seen = atom_cmpxchg(records + $BLOCK, second, own);
        if (seen == second) return;
        second = seen;
    }
}
// Adds a written value to a cell's word for those, which has the last value in its low half. Above that are a bit that is set
// once the word is used, a bit for each distance that is set if writes at that distance have had several values, and the clock.
// `old` is a guess of the word.
static void clbind_record_value(volatile global ulong *word, ulong old, uint value, uint clock) {
    for (;;) {
        uint flags = old >> 32 & 15, before = old >> 36;
        if (flags != 0 && (uint)old != value) flags = 15;
        if (before != clock) flags &= before >> $SUB_GROUP_BITS == clock >> $SUB_GROUP_BITS ? 13 : 9;
        ulong next = (ulong)(clock << 4 | flags | 1) << 32 | value;
        if (next == old) return;
        ulong seen = atom_cmpxchg(word, old, next);
        if (seen == old) return;
        old = seen;
    }
}
// Returns the one of two records that races with an access, or 0. `values` is the word of values if both are writes.
static ulong clbind_rival(private clbind_state *state, volatile global ulong *records, ulong own, volatile global ulong *values) {
    ulong first = clbind_peek(records);
    if (first == 0) return 0;
    ulong second = clbind_peek(records + $BLOCK);
    uint to_first = clbind_distance(state, first, own);
    uint to_second = second == 0 ? 0 : clbind_distance(state, second, own);
    uint distance = max(to_first, to_second);
    if (distance == 0 || (values && (clbind_peek(values) >> (32 + distance) & 1) == 0)) return 0;
    return to_first < to_second ? second : first;
}
// Records an access in each cell that it reaches, and then looks for a rival there. Of two accesses at the same time, at least
// one thus sees the other. `position` is that of the records of its kind, and `rivals` has a bit for that of each kind with which
// it conflicts. `value` is null unless the access is a plain write.
static bool $NAME(private clbind_state *state, uint site, uint origin, bool is_accessed, uint shadow, bool is_local, uint fence,
    uint cell_bytes, uint words, uint position, uint rivals, bool is_copy, ulong index, ulong unit, ulong length, uint from, uint to,
    private const uchar *value, ulong shown) {
    ulong start = state->launch->starts[shadow];
    if (!is_accessed || start == ULONG_MAX || index > length / unit || index * unit + to > length) return true;
    ulong number = start + (is_local ? $GROUP_NUMBER * ((length + cell_bytes - 1) / cell_bytes) : 0) + (index * unit + from) / cell_bytes;
    uint clock = state->own->clock[fence];
    ulong own = (ulong)clock << $CLOCK_SHIFT | (ulong)is_copy << $COPY_BIT | (ulong)((site - 1) % $SITES + 1) << 32 | clbind_item(state);
    for (uint byte = from; byte < to; byte += cell_bytes, number++) {
        volatile global ulong *cell = (volatile global ulong *)state->launch->shadows + number / $BLOCK * $BLOCK * words + number % $BLOCK;
        volatile global ulong *records = cell + position * $BLOCK, *values = cell + (words - 1) * $BLOCK;
        uint unseen = rivals;
        if (value) {
            uint bits = 0;
            for (uint i = 0; i < cell_bytes; i++) bits = bits << 8 | value[byte + i];
            // Most cells are written once. A write that is the first in both words leaves it to any other write to see the race.
            ulong old = atom_cmpxchg(values, 0UL, (ulong)(clock << 4 | 1) << 32 | bits), first = atom_cmpxchg(records, 0UL, own);
            if (old != 0) clbind_record_value(values, old, bits, clock);
            if (first != 0) clbind_record(state, records, first, own);
            if ((old | first) == 0) unseen &= ~(1u << position);
        } else {
            clbind_record(state, records, clbind_peek(records), own);
        }
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        for (uint other = 0; rivals >> other != 0; other += 2) {
            if ((unseen >> other & 1) == 0) continue;
            ulong rival = clbind_rival(state, cell + other * $BLOCK, own, other == position ? values : 0);
            if (rival != 0) return clbind_report(state, $RANK, false, site, origin, shown + byte, rival);
        }
    }
    return true;
}

// section: definedness
// Each byte that may be unwritten has a byte of definedness, which is 0 once it is written. Their addresses count first through
// those of the work-item's variables, and then through the launch's shadows. The greatest address stands for no tracked byte.
static uchar $NAME(private clbind_state *state, ulong address, ulong byte) {
    if (address == ULONG_MAX) return 0;
    if (address < $DEFINEDNESS) return state->own->definedness[address + byte];
    return state->launch->shadows[address - $DEFINEDNESS + byte];
}
static void clbind_define(private clbind_state *state, ulong address, ulong byte, uchar value) {
    if (address < $DEFINEDNESS) state->own->definedness[address + byte] = value;
    else if (address != ULONG_MAX) state->launch->shadows[address - $DEFINEDNESS + byte] = value;
}

// section: local_definedness
// Returns the address of the definedness of an object in local memory.
static ulong $NAME(private clbind_state *state, ulong shadow, ulong length) {
    return $DEFINEDNESS + state->launch->starts[shadow] + clbind_group_number(state) * length;
}

// section: locate
// Returns the address of the definedness of an access, if it stays inside the object whose own starts at `start`, and
// otherwise `elsewhere`.
static ulong $NAME(private clbind_state *state, ulong is_accessed, ulong start, ulong index, ulong unit, ulong length, ulong bytes, ulong elsewhere) {
    return is_accessed && index <= length / unit && index * unit + bytes <= length ? start + index * unit : elsewhere;
}

// section: set_definedness
static ulong $NAME(private clbind_state *state, ulong address, ulong bytes, ulong value) {
    for (ulong i = 0; i < bytes; i++) clbind_define(state, address, i, value);
    return 0;
}

// section: copy_definedness
static ulong $NAME(private clbind_state *state, ulong to, ulong from, ulong bytes) {
    for (ulong i = 0; i < bytes; i++) clbind_define(state, to, i, clbind_definedness(state, from, i));
    return 0;
}

// section: find_unwritten
// Returns the definedness of a byte that is unwritten, or 0 if there is none.
static ulong $NAME(private clbind_state *state, ulong address, ulong bytes) {
    uchar found = 0;
    for (ulong i = 0; i < bytes && found == 0; i++) found = clbind_definedness(state, address, i);
    return found;
}

// section: find_wholly_unwritten
// Returns the definedness of a byte if all of them are unwritten, and otherwise 0.
static ulong $NAME(private clbind_state *state, ulong address, ulong bytes) {
    uchar found = 1;
    for (ulong i = 0; i < bytes && found != 0; i++) found = clbind_definedness(state, address, i);
    return found;
}
