#include "group.h"

// A struct around T, since T may be an array, which C cannot assign.
typedef struct { T value; } Wrapped;

// Transposes a matrix. Each work-group handles one square of SIDE by SIDE elements at a time.
kernel FIXED_GROUP_SIZE void transpose(
    global T *restrict out, global const T *restrict x, ulong rows, ulong columns, uint squares_down,
    ulong squares
) {
    START_KERNEL();
#if GROUP > 1
    // Going through local memory makes both reads and writes follow rows. The spare column avoids bank
    // conflicts.
    local Wrapped square[SIDE][SIDE + 1];
#endif
    for (ulong index = get_group_id(0); index < squares; index += get_num_groups(0)) {
        ulong across = index / squares_down;
        ulong left = across * SIDE, top = (index - across * squares_down) * SIDE;
        uint height = min(rows - top, (ulong)SIDE), width = min(columns - left, (ulong)SIDE);
        global const Wrapped *from = (global const Wrapped *)x + top * columns + left;
        global Wrapped *to = (global Wrapped *)out + left * rows + top;
#if GROUP == 1
        if (sizeof(Wrapped) <= 16 && width == SIDE && height == SIDE) {
            // The square is copied first, since the rows of a large matrix would push each other out of the
            // cache.
            Wrapped square[sizeof(Wrapped) <= 16 ? SIDE : 1][sizeof(Wrapped) <= 16 ? SIDE : 1];
            for (uint row = 0; row < SIDE; row++)
                for (uint column = 0; column < SIDE; column++)
                    square[row][column] = from[row * columns + column];
            for (uint column = 0; column < SIDE; column++)
                for (uint row = 0; row < SIDE; row++) to[column * rows + row] = square[row][column];
            continue;
        }
        for (uint column = 0; column < width; column++)
            for (uint row = 0; row < height; row++) to[column * rows + row] = from[row * columns + column];
#else
        uint along = LOCAL_ID % SIDE;
        #pragma unroll
        for (uint i = 0; i < SIDE; i += GROUP / SIDE) {
            uint row = i + LOCAL_ID / SIDE;
            if (row < height && along < width) square[row][along] = from[row * columns + along];
        }
        LOCAL_BARRIER();
        #pragma unroll
        for (uint i = 0; i < SIDE; i += GROUP / SIDE) {
            uint column = i + LOCAL_ID / SIDE;
            if (column < width && along < height) to[column * rows + along] = square[along][column];
        }
        LOCAL_BARRIER();
#endif
    }
}
