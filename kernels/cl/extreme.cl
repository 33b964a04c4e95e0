// Finding the first least or greatest number. T is an unsigned integer that holds its bits.
#include "group.h"
#include "lanes.h"

#define SIGN ((T)((T)1 << (8 * sizeof(T) - 1)))
#define WORST ((T)~(T)0)

// How bits become a rank, of which the lowest wins.
typedef struct {
    T flip;
    T infinity; // 0 for integers
} Ranking;

typedef struct {
    ulong index;
    T bits;
} Winner;

// A float ranks by its sign and magnitude, so that both zeros tie. NaN ranks last.
#define DEFINE_RANK(name, Type)                                                             \
    static Type name(Type bits, Ranking ranking) {                                          \
        if (ranking.infinity == 0) return bits ^ ranking.flip;                              \
        Type magnitude = bits & (T)~SIGN;                                                   \
        Type value = bits >= SIGN ? (Type)(SIGN - magnitude) : (Type)(SIGN + magnitude);    \
        return magnitude > ranking.infinity ? (Type)(WORST) : (Type)(value ^ ranking.flip); \
    }
DEFINE_RANK(rank, T)
DEFINE_RANK(ranks, Vector)

// Finds each chunk's best rank.
kernel GROUPED void rank_chunks(
    global T *restrict best_ranks, global const T *restrict x, ulong n, uint chunk, Ranking ranking
) {
    local T room[GROUP];
    x += chunk_start(chunk);
    uint length = chunk_length(n, chunk), vectors = length / LANES;

    Lanes part = {(Vector)(WORST)};
    #pragma unroll 4
    for (uint i = ITEM; i < vectors; i += GROUP) part.all = min(part.all, ranks(load(x, i), ranking));
    T best = WORST;
    #pragma unroll
    for (int i = 0; i < LANES; i++) best = min(best, part.lane[i]);
    for (uint i = vectors * LANES + ITEM; i < length; i += GROUP) best = min(best, rank(x[i], ranking));

    COMBINE_IN_GROUP(best, room, min);
    if (ITEM == 0) best_ranks[get_group_id(0)] = best;
}

// The first index of the best rank among `length` elements, of which there is at least one.
INLINED ulong first_best(global const T *x, uint length, Ranking ranking, local ulong *room) {
    ulong best = WORST, index = ITEM;
    #pragma unroll 8
    for (uint i = ITEM; i < length; i += GROUP) {
        T next = rank(x[i], ranking);
        if (next < best) best = next, index = i;
    }
    ulong best_of_all = best;
    COMBINE_IN_GROUP(best_of_all, room, min);
    if (best != best_of_all) index = ULONG_MAX;
    COMBINE_IN_GROUP(index, room, min);
    return index;
}

// As one work-group, finds the first chunk with the best rank, and then the element in it.
kernel GROUPED void find_winner(
    global Winner *restrict winner, global const T *restrict best_ranks, global const T *restrict x,
    ulong n, uint chunk, Ranking ranking
) {
    local ulong room[GROUP];
    Ranking as_they_are = {0, 0};
    ulong start = chunk * first_best(best_ranks, (n - 1) / chunk + 1, as_they_are, room);
    ulong index = start + first_best(x + start, min(n - start, (ulong)chunk), ranking, room);
    if (ITEM == 0) {
        winner->index = index;
        winner->bits = x[index];
    }
}
