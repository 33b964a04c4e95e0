#pragma pack(push, 2)
typedef struct Node { char c; global struct Node *next; union { int i; float3 v; }; } Node;
#pragma pack(pop)
enum __attribute__((packed)) Mode { A = 'a', B = A << 2, C = sizeof(Node) ? -1 : (char)2.5f };
constant int WIDTH = vec_step(int3) + _Alignof(long);
typedef float wide __attribute__((ext_vector_type(4), aligned(32)));
struct Open { T x[N]; H h; } __attribute__((aligned(16)));
/** Comment.
 * More. */
kernel void k(global Node (*n)[WIDTH], enum Mode m, local wide w[], struct Open o,
              write_only image2d_t i, sampler_t s, size_t bad, flaot f) { n[0]; }
