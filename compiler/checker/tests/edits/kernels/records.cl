struct Node;
typedef struct { float3 at; float mass; } Body;
struct Node { int key; short links[2]; Body body; };
union Bits { float real; uint whole; };
typedef struct Pair { int first, second; union { int tag; float share; }; } Pair;
typedef int Row[3];
constant Pair ORIGIN = { 1, 2 };
inline Pair swap(Pair pair);
Pair swap(Pair pair) {
    Pair swapped = { .first = pair.second, .second = pair.first };
    return swapped;
}
void push(global struct Node *node, const Body *body) {
    node->body = *body;
    node->links[1] = (short)node->key;
}
uint bits_of(float real) {
    union Bits bits;
    bits.real = real;
    return bits.whole;
}
long span(global int *restrict start, global int *end) {
    Row row = { [1] = 2, 3 };
    private int *cell = &row[1];
    struct Local { int depth; } inner = { 1 };
    typedef float real;
    real part = (real)inner.depth / 2;
    global int *chosen = start < end ? start : end;
    bool is_null = !chosen || chosen == 0;
    return end - start + *cell + (is_null ? part : sizeof(Pair));
}
kernel void tested(global struct Node *nodes, Pair pair) {
    size_t i = get_global_id(0);
    Body body = { (float3)(0.0f, 1.0f, 2.0f), 3.0f };
    volatile int tag = swap(pair).tag;
    push(nodes + i, &body);
    nodes[i].key = tag + ORIGIN.first;
}
__attribute__((reqd_work_group_size(4, 1, 1)))
kernel void other(global Body *bodies, global void *bytes, Pair pair) {
    global uint *words = (global uint *)bytes;
    Pair copy = (Pair){ 3, 4 };
    copy = pair.first ? copy : pair;
    words[copy.second] = bits_of(bodies[0].at.x);
}
