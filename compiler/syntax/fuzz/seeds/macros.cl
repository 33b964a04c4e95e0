#define CAT_(a, b) a ## b
#define CAT(a, b) CAT_(a, b)
#define STR(...) #__VA_ARGS__ __VA_OPT__(, x ## __VA_ARGS__)
#define LOG(f, rest...) g(f, ## rest) \
    _Pragma("pack(1)")
#if N > 1 && defined(D) || 0x10 % 3u == '\n'
typedef int word;
kernel void j(int a) {}
#elif R
#define E
#else
#error no
#endif
#line 7 "x"
// Comment.
kernel void CAT(k, T)(global CAT(T, 4) *p, word w) { STR(a "b") LOG(1) __LINE__ D }
kernel void m(global CAT(T, 4) *p, word w E) { LOG(1, 2) }
@@@1 + 2
