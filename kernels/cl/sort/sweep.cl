// Adinets and Merrill's Onesweep, for NVIDIA. All digits are counted at once, and then each pass reads
// the keys once, and learns from earlier tiles where its own go. Tiles are numbered as their groups
// start, so none waits for one that has not.
//
// `table` has rows of DIGITS words, and starts as zeros: the counts of each pass, then a row that counts
// each pass's tiles, and then two sets of a row for each tile, which the passes use in turns.
#include "../warp.h"
#include "order.h"

#define TILE (GROUP * ITEMS)
#define FOR_EACH_KEY UNROLLED for (uint k = 0; k < ITEMS; k++)

// A tile's row has its status above each count, and is zero until then.
#define IS_OF_ONE_TILE (1u << 30)
#define IS_OF_ALL_SO_FAR (1u << 31)

// The tiles that are asked at a time.
#define BATCH 4

// C cannot assign an array, which V may be.
typedef struct { V value; } Cell;

// Small values go through local memory once the keys have left it. Of larger ones, their places do.
#if HAS_SMALL_VALUES
typedef Cell Moved;
#else
typedef ushort Moved;
#endif

INLINED void publish(global uint *state, uint word) {
    __asm__ volatile("st.relaxed.gpu.global.u32 [%0], %1;" : : "l"(state), "r"(word));
}

INLINED uint receive(global const uint *state) {
    uint word;
    __asm__ volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(word) : "l"(state));
    return word;
}

// Where the keys of one digit go, for a tile that is not the first.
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

// The lanes that have the same digit. Eight ballots are quicker than `match.any`.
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

// The sum of `count` over the work-items before this one. All call it.
INLINED uint sum_before(uint count, local uint *of_warp) {
    uint sum = count;
    UNROLLED for (uint step = 1; step < 32; step *= 2) {
        uint earlier = sum;
        SHUFFLE(FROM_BELOW, uint, earlier, step);
        if (LANE >= step) sum += earlier;
    }
    if (LANE == 31) of_warp[WARP] = sum;
    MEET();
    UNROLLED for (uint warp = 0; warp < DIGITS / 32; warp++) sum += warp < WARP ? of_warp[warp] : 0;
    return sum - count;
}

#define DIGIT_OF(key) digit_of(to_ordered(key, pass), pass)

// Pass number `turn` of `turns`. A work-group has a work-item for each digit, or more.
kernel GROUPED void sweep(
    global T *restrict keys_out, global V *restrict values_out, global const T *restrict keys,
    global const V *restrict values, global uint *table, uint n, Pass pass, uint turn, uint turns
) {
    local uint next[WARPS][DIGITS], shifts[DIGITS], of_warp[2][WARPS], taken;
    local union {
        T keys[TILE];
        Moved moved[HAS_VALUES ? TILE : 1];
    } room;
    if (!HAS_FLOAT_KEYS) pass.flip_if_negative = 0;
    if (ITEM == 0) taken = atomic_inc(table + turns * DIGITS + turn);
    UNROLLED for (uint digit = 0; digit < DIGITS; digit += 32) next[WARP][digit + LANE] = 0;
    MEET();
    uint tile = taken, first = tile * TILE, count = min(n - first, (uint)TILE);
    uint origin = WARP * 32 * ITEMS + LANE;
    global const Cell *cells = (global const Cell *)values + first;
    keys += first;

    // What fills up the last tile sorts last, and is not written.
    T held[ITEMS];
    if (count == TILE) {
        FOR_EACH_KEY held[k] = keys[origin + 32 * k];
    } else {
        FOR_EACH_KEY held[k] = origin + 32 * k < count ? keys[origin + 32 * k] : from_ordered(~(T)0, pass);
    }
    FOR_EACH_KEY atomic_inc(&next[WARP][DIGIT_OF(held[k])]);
    MEET();

    // The counts are published ahead of the ranking, so that later tiles seldom wait.
    global uint *states = table + (turns + 1 + turn % 2 * get_num_groups(0)) * DIGITS + ITEM;
    global uint *later_states = table + (turns + 1 + (turn + 1) % 2 * get_num_groups(0)) * DIGITS + ITEM;
    bool has_digit = ITEM < DIGITS;
    uint total = 0, place = 0;
    if (has_digit) {
        UNROLLED for (uint warp = 0; warp < WARPS; warp++) total += next[warp][ITEM];
        if (tile > 0) publish(states + tile * DIGITS, total | IS_OF_ONE_TILE);
        later_states[tile * DIGITS] = 0;
    }
    uint start = sum_before(total, of_warp[0]);
    if (tile == 0) {
        place = sum_before(has_digit ? table[turn * DIGITS + ITEM] : 0, of_warp[1]);
        if (has_digit) publish(states, (place + total) | IS_OF_ALL_SO_FAR);
    }
    if (has_digit) {
        uint sum = start;
        UNROLLED for (uint warp = 0; warp < WARPS; warp++) {
            uint of_this = next[warp][ITEM];
            next[warp][ITEM] = sum;
            sum += of_this;
        }
    }
    MEET();

    uint ranks[ITEMS];
    FOR_EACH_KEY {
        uint digit = DIGIT_OF(held[k]), alike = lanes_with(digit), before = popcount(alike & LOWER_LANES);
        volatile local uint *counter = &next[WARP][digit];
        ranks[k] = *counter + before;
        MEET_IN_WARP();
        if (alike >> LANE == 1) *counter = ranks[k] + 1;
        MEET_IN_WARP();
        room.keys[ranks[k]] = held[k];
    }
    Moved moved[ITEMS];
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
        shifts[ITEM] = place - start;
    }
    MEET();

    uint digits[(ITEMS + 3) / 4] = {0};
    FOR_EACH_KEY {
        uint i = k * GROUP + ITEM;
        T key = room.keys[i];
        digits[k / 4] |= DIGIT_OF(key) << k % 4 * 8;
        if (i < count) keys_out[shifts[DIGIT_OF(key)] + i] = key;
    }
#if HAS_VALUES
    MEET();
    FOR_EACH_KEY room.moved[ranks[k]] = moved[k];
    MEET();
    FOR_EACH_KEY {
        uint i = k * GROUP + ITEM;
        global Cell *to = (global Cell *)values_out + (shifts[digits[k / 4] >> k % 4 * 8 & 255] + i);
#if HAS_SMALL_VALUES
        if (i < count) *to = room.moved[i];
#else
        if (i < count) *to = cells[room.moved[i]];
#endif
    }
#endif
}
