//! A printed program means what its source means: clang makes the same code of both.

use crate::clang;
use crate::reading::in_version;
use clbind_syntax::{FileSystem, Standard, parse, print};

pub fn printed(standard: Standard, source: &str) -> String {
    let (request, files) = (in_version(standard, source), FileSystem::default());
    let parsed = parse(&request, &files).unwrap();
    assert!(parsed.errors.is_empty(), "{}", parsed.errors[0]);
    print(&parsed.tree).unwrap_or_else(|error| panic!("{}", parsed.diagnose(&error)))
}

/// The optimised code of the kernel `k`, without what names types or metadata.
fn code(text: &str, version: &str) -> Vec<String> {
    let verdict = clang::run_alone(
        text,
        &[
            "-O2",
            "-fno-strict-aliasing",
            "-S",
            "-emit-llvm",
            "-o-",
            version,
        ],
    );
    assert!(verdict.is_accepted, "{}\n{text}", verdict.errors);
    let lines = verdict
        .output
        .lines()
        .skip_while(|line| !line.contains("void @k("))
        .skip(1);
    let words = lines
        .take_while(|line| *line != "}")
        .flat_map(|line| line.split(' '));
    let is_name = |word: &&str| {
        word.contains("%struct.") || word.contains("%union.") || word.starts_with(['!', '#'])
    };
    words
        .filter(|word| !is_name(word))
        .map(str::to_owned)
        .collect()
}

#[track_caller]
fn assert_same_code(standard: Standard, source: &str) {
    let version = if standard == Standard::Cl20 {
        "-cl-std=CL2.0"
    } else {
        "-cl-std=CL1.2"
    };
    let text = printed(standard, source);
    let expected = code(source, version);
    assert!(
        expected.len() > 20 && code(&text, version) == expected,
        "{text}"
    );
}

#[test]
fn statements_keep_their_meaning() {
    assert_same_code(Standard::Cl12, "
        #define MOST(a, b) ({ __typeof__(a) p = (a), q = (b); p > q ? p : q; })
        enum Step { ONE = 1, TWO, MINUS = -3 };
        int later(int);
        __attribute__((reqd_work_group_size(2 * 4, 1, 1)))
        kernel void k(global int *restrict x, int n) {
            typedef int index;
            local int tile[8];
            #pragma unroll 2
            for (index i = 0, *p = &i; *p < n; i++) { if (x[i] < 0) continue; else if (x[i] > 9) break; else x[i] = - -n; }
            { float index = 2; x[1] *= index; }
            do n -= MINUS; while (n < 100);
            switch (n & 7) { case ONE: case TWO: x[2]++; default: --x[3]; break; case 4 ... 6: goto end; }
            while (n--) tile[n & 7] = MOST(x[n] + 1, later(n));
            barrier(CLK_LOCAL_MEM_FENCE);
            if (n) if (x[4]) x[5] = 3[tile]; else x[6] = (n, n - (x[0] - 1) << 1) ? (n ? 1 : 2) : 'a';
        end:
            x[7] = sizeof(enum Step) + (n + 1) * (n / (x[1] % 5));
        }
        int later(int n) { return n * n; }");
}

#[test]
fn types_initializers_and_vectors_keep_their_meaning() {
    assert_same_code(Standard::Cl12, "
        #pragma STDC FP_CONTRACT OFF
        int first(int a) { int second(int); return second(a); }
        int second(int a) { return a; }
        typedef struct __attribute__((packed)) { char tag; float2 at; union { int i; float f; }; } Tight;
        typedef struct Node { int a[2]; struct { short x, y; } in; global struct Node *next; } Node;
        constant sampler_t NEAR = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
        __attribute__((overloadable)) float f(float a) { return a + 1; }
        __attribute__((overloadable)) float f(int4 a) { return a.w; }
        kernel void k(global Tight *t, global Node *nodes, global float3 (*rows)[2], image2d_t image, int n) {
            Node node = { n, 2, .in.y = 4 }, *p = &node;
            float4 v = (float4)(t->at, (float2)(n)).wzyx, w = { 1, v.xy, t->f };
            int4 mask = v > w || !v;
            v.lo += rows[1][1].odd.xx * (mask.s0 ? 2 : 0.5f) + 1;
            rows[0][1] = (mask ? v : 0).xyz + f(mask) + f(n) + ((int[]){ 3, [2] = n })[n & 1];
            nodes->next->a[1] = p->in.y + p->a[0] + as_int(t[1].f) + \"text\"[2];
            vstore4(read_imagef(image, NEAR, (int2)(n, 0)) * M_PI_F, 1, (global float *)rows);
        }");
}

#[test]
fn opencl_c_2_keeps_its_meaning() {
    assert_same_code(Standard::Cl20, "
        global int total = 5;
        void add(int *to, private int *by) { *to += *by; }
        kernel void k(global atomic_int *a, global int *x) {
            int own = work_group_reduce_add(*x);
            __attribute__((opencl_unroll_hint(2))) for (int i = 0; i < 4; i++) add(x + i, &own);
            total = atomic_fetch_add_explicit(a, ctz(own), memory_order_relaxed, memory_scope_device);
        }");
}
