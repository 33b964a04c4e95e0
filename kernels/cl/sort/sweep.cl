// Adinets and Merrill's Onesweep, for NVIDIA. All digits are counted first. Each pass then reads the keys
// once, and each tile learns from the earlier tiles where its keys go. Tiles are numbered as their
// work-groups start, so no work-group waits for one that has not started.
//
// `table` has rows of DIGITS words, and starts as zeros. It has a row of counts for each pass, then a row
// that counts each pass's tiles, and then two sets of one row for each tile, which the passes use
// alternately.
#include "../warp.h"
#include "order.h"

#define TILE (GROUP * ITEMS)
#define FOR_EACH_KEY UNROLLED for (uint k = 0; k < ITEMS; k++)

// These status bits stand above each count in a tile's row, which is zero until it is published. They say
// whether the count is of that tile alone, or of all tiles up to it.
#define IS_OF_ONE_TILE (1u << 30)
#define IS_OF_ALL_SO_FAR (1u << 31)

// The number of earlier tiles whose states are loaded at a time.
#define BATCH 4

// A struct around V, since V may be an array, which C cannot assign.
typedef struct { V value; } Wrapped;

// Moved is what goes through local memory once the keys have left it: a small value itself, or a larger
// value's index.
#if HAS_SMALL_VALUES
typedef Wrapped Staged;
#else
typedef ushort Staged;
#endif

// Stores a count with its status, for later tiles to read.
INLINED void publish(global uint *state, uint word) {
    __asm__ volatile("st.relaxed.gpu.global.u32 [%0], %1;" : : "l"(state), "r"(word));
}

// Loads a count with its status, which is zero if its tile has not published it yet.
INLINED uint receive(global const uint *state) {
    uint word;
    __asm__ volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(word) : "l"(state));
    return word;
}

// Returns the output position of this tile's first key with one digit. `states` is that digit's column, and
// `tile` must not be the first.
INLINED uint look_back(global const uint *states, int tile) {
    for (uint sum = 0;; tile -= BATCH) {
        uint words[BATCH];
        UNROLLED for (int i = 0; i < BATCH; i++) words[i] = receive(states + max(tile - 1 - i, 0) * DIGITS);
        UNROLLED for (int i = 0; i < BATCH; i++) {
            while (words[i] == 0) words[i] = receive(states + (tile - 1 - i) * DIGITS);
            sum += words[i] % IS_OF_ONE_TILE;
            if (words[i] & IS_OF_ALL_SO_FAR) return sum;
        }
    }
}

// Returns a mask of the lanes that have the same digit as this one. Eight ballots are quicker than
// `match.any`.
INLINED uint lanes_with(uint digit) {
    uint lanes = ~0u;
    UNROLLED for (uint bit = 1; bit < DIGITS; bit *= 2) {
        uint alike;
        __asm__ volatile(
            "{ .reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0;"
            " vote.sync.ballot.b32 %0, p, 0xffffffff; @!p not.b32 %0, %0; }"
            : "=&r"(alike)
            : "r"(digit), "r"(bit));
        lanes &= alike;
    }
    return lanes;
}

// Returns the sum of `count` over the work-items before this one. All work-items must call it.
INLINED uint sum_before(uint count, local uint *of_warp) {
    uint sum = count;
    UNROLLED for (uint step = 1; step < 32; step *= 2) {
        uint earlier = sum;
        SHUFFLE(FROM_BELOW, uint, earlier, step);
        if (LANE >= step) sum += earlier;
    }
    if (LANE == 31) of_warp[WARP] = sum;
    LOCAL_BARRIER();
    UNROLLED for (uint warp = 0; warp < DIGITS / 32; warp++) sum += warp < WARP ? of_warp[warp] : 0;
    return sum - count;
}

#define DIGIT_OF(key) digit_of(to_ordered(key, pass), pass)

// Runs pass number `pass_index` of `pass_count`. A work-group must have at least one work-item for each
// digit.
kernel FIXED_GROUP_SIZE void sweep(
    global T *restrict keys_out, global V *restrict values_out, global const T *restrict keys,
    global const V *restrict values, global uint *table, uint n, Pass pass, uint pass_index, uint pass_count
) {
    local uint next[WARPS][DIGITS], shifts[DIGITS], of_warp[2][WARPS], tile_number;
    local union {
        T keys[TILE];
        Staged moved[HAS_VALUES ? TILE : 1];
    } staging;
    if (!HAS_FLOAT_KEYS) pass.flip_if_negative = 0;
    if (LOCAL_ID == 0) tile_number = atomic_inc(table + pass_count * DIGITS + pass_index);
    UNROLLED for (uint digit = 0; digit < DIGITS; digit += 32) next[WARP][digit + LANE] = 0;
    LOCAL_BARRIER();
    uint tile = tile_number, first = tile * TILE, count = min(n - first, (uint)TILE);
    uint origin = WARP * 32 * ITEMS + LANE;
    global const Wrapped *cells = (global const Wrapped *)values + first;
    keys += first;

    // The last tile is filled up with the greatest key, which sorts last and is not written.
    T tile_keys[ITEMS];
    if (count == TILE) {
        FOR_EACH_KEY tile_keys[k] = keys[origin + 32 * k];
    } else {
        FOR_EACH_KEY tile_keys[k] = origin + 32 * k < count ? keys[origin + 32 * k] : from_ordered(~(T)0, pass);
    }
    FOR_EACH_KEY atomic_inc(&next[WARP][DIGIT_OF(tile_keys[k])]);
    LOCAL_BARRIER();

    // The counts are published ahead of the ranking, so that later tiles seldom wait.
    global uint *states = table + (pass_count + 1 + pass_index % 2 * get_num_groups(0)) * DIGITS + LOCAL_ID;
    global uint *later_states = table + (pass_count + 1 + (pass_index + 1) % 2 * get_num_groups(0)) * DIGITS + LOCAL_ID;
    bool has_digit = LOCAL_ID < DIGITS;
    uint total = 0, place = 0;
    if (has_digit) {
        UNROLLED for (uint warp = 0; warp < WARPS; warp++) total += next[warp][LOCAL_ID];
        if (tile > 0) publish(states + tile * DIGITS, total | IS_OF_ONE_TILE);
        later_states[tile * DIGITS] = 0;
    }
    uint start = sum_before(total, of_warp[0]);
    if (tile == 0) {
        place = sum_before(has_digit ? table[pass_index * DIGITS + LOCAL_ID] : 0, of_warp[1]);
        if (has_digit) publish(states, (place + total) | IS_OF_ALL_SO_FAR);
    }
    if (has_digit) {
        uint sum = start;
        UNROLLED for (uint warp = 0; warp < WARPS; warp++) {
            uint of_this = next[warp][LOCAL_ID];
            next[warp][LOCAL_ID] = sum;
            sum += of_this;
        }
    }
    LOCAL_BARRIER();

    uint ranks[ITEMS];
    FOR_EACH_KEY {
        uint digit = DIGIT_OF(tile_keys[k]), alike = lanes_with(digit), before = popcount(alike & LOWER_LANES);
        volatile local uint *counter = &next[WARP][digit];
        ranks[k] = *counter + before;
        WARP_BARRIER();
        if (alike >> LANE == 1) *counter = ranks[k] + 1;
        WARP_BARRIER();
        staging.keys[ranks[k]] = tile_keys[k];
    }
    Staged moved[ITEMS];
#if HAS_SMALL_VALUES
    FOR_EACH_KEY moved[k] = cells[min(origin + 32 * k, count - 1)];
#else
    FOR_EACH_KEY moved[k] = origin + 32 * k;
#endif
    if (has_digit) {
        if (tile > 0) {
            place = look_back(states, tile);
            publish(states + tile * DIGITS, (place + total) | IS_OF_ALL_SO_FAR);
        }
        shifts[LOCAL_ID] = place - start;
    }
    LOCAL_BARRIER();

    uint digits[(ITEMS + 3) / 4] = {0};
    FOR_EACH_KEY {
        uint i = k * GROUP + LOCAL_ID;
        T key = staging.keys[i];
        digits[k / 4] |= DIGIT_OF(key) << k % 4 * 8;
        if (i < count) keys_out[shifts[DIGIT_OF(key)] + i] = key;
    }
#if HAS_VALUES
    LOCAL_BARRIER();
    FOR_EACH_KEY staging.moved[ranks[k]] = moved[k];
    LOCAL_BARRIER();
    FOR_EACH_KEY {
        uint i = k * GROUP + LOCAL_ID;
        global Wrapped *to = (global Wrapped *)values_out + (shifts[digits[k / 4] >> k % 4 * 8 & 255] + i);
#if HAS_SMALL_VALUES
        if (i < count) *to = staging.moved[i];
#else
        if (i < count) *to = cells[staging.moved[i]];
#endif
    }
#endif
}
