typedef float Quad __attribute__((ext_vector_type(4)));
typedef struct __attribute__((packed)) { uchar kind; const uint size; char rest[]; } Header;
struct Cell { int rows[2][3]; _Alignas(8) short depth; _Static_assert(2 > 1, "order"); };
enum { LOW = -1, HIGH = sizeof(struct Cell) };
constant int STEPS[] = { LOW, HIGH, 3 };
constant int *constant FIRST = &STEPS[0];
size_t count_of(const int items[3], void *state);
void clear(void);
size_t count_of(const int items[3], void *state) {
    extern constant int STEPS[3];
    __typeof__(items[0] + 1) sum = ({ int twice = items[1] * 2; twice + STEPS[2]; });
    const int most = 2;
    int copy[most] __attribute__((aligned(16)));
    #pragma unroll
    for (int i = 0, j = 1; i < most; i++, j--) copy[i] = items[j];
    switch (sum) {
    case 1 ... 3: { sum++; break; }
    case HIGH: return 0;
    case LOW: clear();
    }
    (void)state;
    private const int *rest = items + 1;
    while (sum > 4) if (copy[0]) sum >>= 1; else break;
    return (min)(sum, *FIRST) + vec_step(Quad);
}
void clear(void) {}
kernel void tested(global Quad *quads, long shift) {
    Quad quad = { 1, 2, 3, 4 };
    quads[0] = shift ? quad : -quads[1];
}
kernel void other(global Header *header, global struct Cell *cells) {
    global int (*rows)[3] = cells->rows;
    int items[3] = { 0 };
    int *first = items, **second = &first;
    uchar4 bytes = as_uchar4(header->size);
    bytes.odd = bytes.even >> 1;
    rows[1][2] = count_of(items, *second) + bytes[0] + (ulong)header;
    header->kind ^= header->rest[0];
}
