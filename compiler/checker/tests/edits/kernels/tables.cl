enum Mode { PLAIN, DOUBLED = 4, LAST };
typedef enum Mode Mode;
typedef unsigned int word;
constant int SIZE = 4;
constant float WEIGHTS[4] = { 0.5f, 1.0f, 1.5f, 2.0f };
static constant word MASKS[2][2] = { { 1, 2 }, { 4, 8 } };
constant char NAME[8] = "tables";
extern constant int LIMIT;
constant int LIMIT = 2 * 8 + LAST;
_Static_assert(sizeof(word) == 4, "a word has four bytes");
static int scale(int value, Mode mode);
float weigh(constant float *weights, int count);
static int scale(int value, Mode mode) {
    switch (mode) {
    case PLAIN:
        return value;
    case DOUBLED:
        value *= 2;
        break;
    case 7:
    default:
        value = -value;
    }
    return value + SIZE;
}
float weigh(constant float *weights, int count) {
    float sum = 0;
    for (int i = 0; i < count; i++) {
        if (weights[i] < 0) continue;
        sum += weights[i];
    }
    return sum;
}
int search(global const int *items, int count) {
    int at = 0;
again:
    if (at >= count) goto done;
    at++;
    if (items[at] != NAME[1]) goto again;
done:
    return at;
}
kernel void tested(global int *out, int count) {
    const int i = get_global_id(0);
    constant int steps[2] = { 1, 3 };
    word bits = MASKS[i & 1][1] << 2;
    if (i < count && i < LIMIT) out[i] = scale(i, DOUBLED) + bits + steps[1];
}
kernel void other(global float *out, constant float *weights, uint count) {
    char digits[SIZE + 1];
    digits[0] = 'a';
    do { count--; } while (count > 3);
    out[0] = weigh(weights, count) + weigh(WEIGHTS, sizeof digits);
    return;
}
