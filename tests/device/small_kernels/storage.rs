//! Pointers in private memory, unions, misaligned accesses, temporaries and constants.

use super::Launch;
use clbind::ErrorKind;

const VIEW: &str = "typedef struct { int before[2]; global int *to; global const int *from; } View;
global int *cell(const View *view, int at) { return view->to + at; }
View shifted(View view) { view.to++; view.from += 2; return view; }";

#[test]
fn a_pointer_in_a_struct_keeps_its_bounds() {
    let launch =
        Launch::of("View v = shifted((View){ { 0 }, x, counting }); *cell(&v, a) = v.from[a];")
            .after(VIEW);
    launch.clone().a(1).assert_gives(&[0, 0, 3]);
    launch.clone().a(-1).assert_gives(&[1]);
    launch.a(15).assert_fails(ErrorKind::Fault, &["`x[16]`"]);
}

#[test]
fn pointers_may_be_kept_in_arrays_and_passed_by_address() {
    let helpers = "int take(global const int **cursor) { return *(*cursor)++; }
        void swap(int **p, int **q) { int *t = *p; *p = *q; *q = t; }";
    let bodies = [
        "global const int *rows[3]; for (int r = 0; r < 3; r++) rows[r] = counting + 7 * r; x[0] = rows[a][1];",
        "x[0] = take(&counting); x[1] = take(&counting); x[2] = *counting;",
        "int s[2] = { 1, 2 }, t = 3, *p = s + 1, *q = &t; swap(&p, &q); *p += 10; x[0] = *q; x[1] = t;",
        "struct Node { int value; struct Node *next; } c = { 3, 0 }, b = { 2, &c }, first = { 1, &b };
         for (struct Node *n = &first; n; n = n->next) *x++ = n->value;",
        "local int t[2]; local int *both[2] = { t + 1, t }; t[0] = 4; t[1] = 5; x[0] = *both[a & 1];",
    ];
    for body in bodies {
        // SAFETY: each access is inside its array for this `a`.
        unsafe { Launch::of(body).after(helpers).a(2).assert_matches_plain() };
    }
    // Oclgrind cannot run this one as a plain kernel.
    Launch::of(r#"constant char *words[] = { "one", "two", "six" }; x[0] = words[a][1];"#)
        .a(2)
        .assert_gives(&[i32::from(b'i')]);
}

#[test]
fn no_bytes_make_a_stored_pointer_leave_its_objects_or_write_a_constant() {
    // Bit 12 of the upper word is the lowest of an object's number, and `counting` has the number after that of `x`.
    for (word, bits) in [
        (2, "64"),
        (2, "-1"),
        (3, "1"),
        (3, "3 << 12"),
        (3, "-1"),
        (3, "1 << 30"),
    ] {
        let body = format!(
            "View v = {{ {{ 0 }}, x, counting }}; v.before[a] ^= {bits}; *v.to = *v.from + 1;"
        );
        let launch = Launch::of(&body).after(VIEW).a(word);
        launch.assert_fails(ErrorKind::Fault, &["wrote"]);
    }
}

#[test]
fn a_stored_pointer_to_a_variable_that_has_ended_is_null() {
    let helper = "void keep(int **place) { int gone = 1; *place = &gone; }";
    // The optimiser guards a store to a null pointer with an intrinsic that Oclgrind lacks.
    let is_simulated = clbind_tests::is_simulated(&clbind_tests::queue());
    let options = if is_simulated { "-cl-opt-disable" } else { "" };
    for body in [
        "int *p[1]; keep(p); *p[0] = 2;",
        "int *p[1]; { int gone = 1; p[0] = &gone; } *p[0] = 2;",
    ] {
        Launch::of(body)
            .after(helper)
            .options(options)
            .assert_fails(ErrorKind::Fault, &["null pointer"]);
    }
}

#[test]
fn a_pointer_in_shared_memory_is_refused() {
    for body in [
        "*(global int *global *)x = x;",
        "**(global int *global const *)counting = 1;",
        "global int *local shared; shared = x;",
    ] {
        Launch::of(body).assert_fails(ErrorKind::Unsupported, &["only in private memory"]);
    }
}

#[test]
fn one_helper_serves_an_input_and_an_output_and_two_scopes() {
    let helpers = "global int *row(global const int *m, int r) { return (global int *)m + 4 * r; }
        global int *first_row(global const int *m) { return row(m, 0); }
        int *second(int *p) { return p + 1; }";
    let launch = |body| Launch::of(body).after(helpers);
    launch("first_row(x)[1] = row(counting, 2)[0];").assert_gives(&[0, 8]);
    launch("if (a) { int s[2] = { 1, 2 }, *p = second(s); *x = *p; } else { int t[2] = { 3, 4 }, *q = second(t); *x = *q; }")
        .assert_gives(&[4]);
    launch("row(x, 0)[0] = 1; first_row(counting)[0] = 1;")
        .assert_fails(ErrorKind::Unsupported, &["may write `counting`"]);
    launch("int *p; { int s[2]; p = second(s); } *x = *p;")
        .assert_fails(ErrorKind::Unsupported, &["may outlive `s`"]);
}

#[test]
fn a_union_may_have_uneven_fields() {
    let shape = "typedef struct { int tag; union { int4 box; uchar radius; } as; } Shape;
        Shape ball(int radius) { Shape s = { 1 }; s.as.radius = radius; return s; }";
    let launch = |body| Launch::of(body).after(shape);
    launch("Shape s = ((global const Shape *)counting)[1]; x[0] = s.as.box.y; x[1] = s.as.radius; x[2] = ball(300).as.radius;")
        .assert_gives(&[13, 12, 44]);
    // The bytes past `radius` have no value that C defines, but an index that is made of them is checked like any other.
    let unset = launch("Shape s = ball(1); x[s.as.box.w] = 1;").checked();
    assert!(unset.map_or_else(|error| error.kind() == ErrorKind::Fault, |x| x.contains(&1)));
}

#[test]
fn a_misaligned_access_inside_its_object_works() {
    let bytes = "#define AT(type, base, offset) ((global type *)((global char *)base + offset))
        typedef struct { short low; int high; } Pair;";
    let launch = |body| Launch::of(body).after(bytes).a(1);
    launch("vstore4(*AT(const int4, counting, 4 * a), 0, x);").assert_gives(&[1, 2, 3, 4]);
    launch("*AT(int2, x, a) = (int2)(0x04030201, 0x08070605);").assert_gives(&[
        0x0302_0100,
        0x0706_0504,
        8,
    ]);
    launch("*AT(int, x, a) += 0x01000001;").assert_gives(&[0x100, 1]);
    launch("*x = AT(const Pair, counting, 3 * a)->high;").assert_gives(&[0x200]);
    launch("vstore2(vload2(1, AT(const int, counting, a)), 0, AT(int, x, a));")
        .assert_gives(&[0, 3, 4]);
    launch("x[3] = 4 * fract(2.25f * a, AT(float, x, 2 * a));").assert_gives(&[0, 0x4000, 0, 1]);
    launch("local int t[3]; t[0] = t[1] = t[2] = 0; *(local long *)((local char *)t + a) = -1; *x = t[2];")
        .assert_gives(&[0xff]);
    launch("*AT(int4, x, 48 + a) = 1;")
        .assert_fails(ErrorKind::Fault, &["16 bytes from `x[12]` on"]);
    launch("atomic_inc(AT(int, x, 2 * a));").assert_fails(ErrorKind::Fault, &["not aligned"]);
}

#[test]
fn a_temporary_may_be_indexed() {
    let pair =
        "typedef struct { int v[2]; } Pair; Pair pair(int a) { Pair p = { { a, 2 } }; return p; }";
    let body = "int4 v = vload4(0, counting); x[0] = pair(7).v[a - 1]; x[1] = (v + v)[a]; x[2] = (int[]){ 4, 5, 6 }[a];";
    Launch::of(body).after(pair).a(1).assert_gives(&[7, 2, 5]);
    Launch::of(body)
        .after(pair)
        .a(3)
        .assert_fails(ErrorKind::Fault, &["`temporary[2]`"]);
}

#[test]
fn constants_may_be_made_from_constants() {
    let constants = "constant float3 UP = (float3)(0, 8, 0) / 2.0f;
        constant float3 DOWN = -UP;
        constant int2 STEPS[2] = { (int2)(1, 0) * 3, -(int2)(1, 0) };";
    Launch::of("x[0] = DOWN.y; x[1] = STEPS[0].x; x[2] = STEPS[a].x;")
        .after(constants)
        .a(1)
        .assert_gives(&[-4, 3, -1]);
}

/// The lanes of a constant follow the rules for vectors, though they are computed one by one.
#[test]
fn evaluates_no_vectors_in_constants() {
    let constants = "constant uchar4 BYTES = (uchar4)((uchar2)(200, 3), 1, 2);
        constant uchar4 SUM = BYTES + BYTES.xxyy;
        constant uchar4 SHIFTED = BYTES << (uchar4)(9);
        constant char4 IS_LESS = BYTES < BYTES.wzyx;
        constant int2 ROWS[3] = { (int2)(5, 6) };
        constant int2 MIXED = ~ROWS[0].yx + ROWS[2];";
    Launch::of("vstore4((int4)(SUM.x, SHIFTED.y, IS_LESS.z, MIXED.x), 0, x);")
        .after(constants)
        .assert_gives(&[144, 6, -1, -7]);
}

#[test]
fn a_hint_and_the_lengths_of_printf_are_accepted() {
    let body = r#"*x = __builtin_expect(a, 0); if (a > 5) printf("%lf %hhu %hd\n", (float)a, (uchar)a, (short)a);"#;
    Launch::of(body).a(3).assert_gives(&[3]);
}
