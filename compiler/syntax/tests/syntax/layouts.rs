//! Structs and unions, case by case.

use crate::reading::{records, request, unit};

/// The records that a pointer to `S` reaches.
fn reached(text: &str) -> Vec<String> {
    records(&unit(&request(&format!(
        "{text}\nkernel void k(global S *s) {{}}"
    ))))
}

#[test]
fn inner_records_come_first_and_unused_ones_not_at_all() {
    let text = "struct Unused { int i; };\n\
        typedef struct { bool b; struct In { float3 v; } in; union { char c; long l; }; int rest[]; } S;";
    assert_eq!(
        reached(text),
        [
            "In 16/16 { v: float3 @0 }",
            "_ 8/8 { c: char @0, l: long @0 }",
            "S 48/16 { b: bool as uchar @0, in: In @16, _: _ @32, rest: [int; 0] @40 }",
        ]
    );
}

#[test]
fn a_struct_may_be_completed_later_and_point_to_itself() {
    let unit = unit(&request(
        "typedef struct Node Node, Link; typedef const Node Fixed; kernel void k(global Node *n) {}\n\
         struct Leaf { int i; }; struct Node { char c; global Node *next; global struct Leaf *leaf; };",
    ));
    assert_eq!(
        records(&unit),
        [
            "Node 24/8 { c: char @0, next: address @8, leaf: address @16 }",
            "Leaf 4/4 { i: int @0 }"
        ]
    );
    assert_eq!(unit.types.records[0].names.typedefs, ["Node", "Link"]);
}

#[test]
fn lengths_are_constant_expressions() {
    let text = "constant int W = 3; constant short table[] = { 1, (2, 2), 3, 4, 5, }; enum { H = W << 33 };\n\
        typedef struct { char a[W * H], b[sizeof table / sizeof(table[0])], c[-1 < 0u ? 1 : (uchar)258]; } S;";
    assert_eq!(
        reached(text),
        ["S 25/1 { a: [char; 18] @0, b: [char; 5] @18, c: [char; 2] @23 }"]
    );
}

#[test]
fn an_attribute_acts_on_what_it_follows() {
    let head = |text: &str| {
        reached(&text.replace('@', "{ char c; int i; }"))[0].replace("c: char @0, i: int ", "")
    };
    assert_eq!(
        head("typedef struct @ __attribute__((packed)) S;"),
        "S 5/1 { @1 }"
    );
    assert_eq!(
        head("typedef struct @ S __attribute__((packed));"),
        "S 8/4 { @4 }"
    );
    assert_eq!(
        head("typedef struct __attribute__((aligned(32))) @ S;"),
        "S 32/32 { @4 }"
    );
    assert_eq!(
        head("typedef struct __attribute__((packed)) S S; struct S @;"),
        "S 5/1 { @1 }"
    );
    assert_eq!(
        head("typedef struct { char c; _Alignas(long) int i; } S;"),
        "S 16/8 { @8 }"
    );
    assert_eq!(
        head("#define P 2\n#pragma pack(push, P)\ntypedef struct @ S;\n#pragma pack(pop)"),
        "S 6/2 { @2 }"
    );
    assert_eq!(
        head("_Pragma(\"pack(push, 1)\") _Pragma(\"pack(pop)\") typedef struct @ S;"),
        "S 8/4 { @4 }"
    );
}
