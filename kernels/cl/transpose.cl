#include "group.h"

// C cannot assign an array, which T may be.
typedef struct { T value; } Cell;

// Each work-group takes squares of SIDE by SIDE elements in turn.
kernel GROUPED void transpose(
    global T *restrict out, global const T *restrict x, ulong rows, ulong columns, uint squares_down,
    ulong squares
) {
#if GROUP > 1
    // By way of this, both reads and writes go along rows. The spare column spreads the banks.
    local Cell square[SIDE][SIDE + 1];
#endif
    for (ulong index = get_group_id(0); index < squares; index += get_num_groups(0)) {
        ulong across = index / squares_down;
        ulong left = across * SIDE, top = (index - across * squares_down) * SIDE;
        uint height = min(rows - top, (ulong)SIDE), width = min(columns - left, (ulong)SIDE);
        global const Cell *from = (global const Cell *)x + top * columns + left;
        global Cell *to = (global Cell *)out + left * rows + top;
#if GROUP == 1
        if (sizeof(Cell) <= 16 && width == SIDE && height == SIDE) {
            // Rows of a large matrix would push each other out of the cache.
            Cell square[sizeof(Cell) <= 16 ? SIDE : 1][sizeof(Cell) <= 16 ? SIDE : 1];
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
        uint along = ITEM % SIDE;
        #pragma unroll
        for (uint i = 0; i < SIDE; i += GROUP / SIDE) {
            uint row = i + ITEM / SIDE;
            if (row < height && along < width) square[row][along] = from[row * columns + along];
        }
        MEET();
        #pragma unroll
        for (uint i = 0; i < SIDE; i += GROUP / SIDE) {
            uint column = i + ITEM / SIDE;
            if (column < width && along < height) to[column * rows + along] = square[along][column];
        }
        MEET();
#endif
    }
}
