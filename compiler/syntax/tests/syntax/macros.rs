//! The preprocessor, case by case.

use crate::clang;
use crate::reading::{body, define, expand, failure, in_version, kernels, request, unit};
use clbind_syntax::{Request, Standard};

fn holds(condition: &str) -> bool {
    expand("", &format!("#if {condition}\nyes\n#endif")) == "yes"
}

#[test]
fn a_macro_is_not_expanded_inside_itself() {
    assert_eq!(
        expand("#define up down + 1\n#define down up - 1", "up"),
        "up - 1 + 1"
    );
    assert_eq!(
        expand("#define same(x) x\n#define grow same(grow) 1", "same(grow)"),
        "grow 1"
    );
}

#[test]
fn a_call_may_start_in_one_macro_and_end_outside_it() {
    assert_eq!(
        expand("#define twice(x) x x\n#define begin twice(a", "begin b)"),
        "a b a b"
    );
    assert_eq!(
        expand(
            "#define twice(x) x x\n#define alias twice",
            "alias (c) alias"
        ),
        "c c twice"
    );
}

#[test]
fn operators_take_arguments_as_written() {
    let ahead =
        "#define text(x) #x\n#define value(x) text(x)\n#define join(a, b) a ## b\n#define W 4";
    assert_eq!(
        expand(
            ahead,
            "text(W) value(W) join(W, 2) join(, W) join(,) join(<, <=)"
        ),
        r#""W" "4" W2 4 <<="#
    );
    assert_eq!(
        expand(ahead, r#"text( a  +/**/"b\n" )"#),
        r#""a + \"b\\n\"""#
    );
}

#[test]
fn variadic_macros_drop_what_is_not_needed() {
    let ahead =
        "#define gnu(f, rest...) g(f, ## rest)\n#define opt(f, ...) g(f __VA_OPT__(,) __VA_ARGS__)";
    assert_eq!(
        expand(ahead, "gnu(1) gnu(1,) gnu(1, 2, 3)"),
        "g ( 1 ) g ( 1 , ) g ( 1 , 2 , 3 )"
    );
    assert_eq!(
        expand(ahead, "opt(1) opt(1,) opt(1, 2)"),
        "g ( 1 ) g ( 1 ) g ( 1 , 2 )"
    );
}

#[test]
fn an_empty_argument_at_the_end_leaves_its_space() {
    let ahead = "#define text(x) #x\n#define value(x) text(x)\n#define pad(x, y) x a y";
    assert_eq!(expand(ahead, "value([pad(,)])"), r#""[a ]""#);
}

#[test]
fn directives_may_stand_among_arguments() {
    assert_eq!(
        expand(
            "#define same(x) x",
            "same(\n#if 0\na\n#else\n#define b 2\nb\n#endif\n)"
        ),
        "2"
    );
}

#[test]
fn macros_are_pushed_and_popped() {
    let text = "#pragma push_macro(\"W\")\n#undef W\nW _Pragma(\"pop_macro(\\\"W\\\")\") W";
    assert_eq!(expand("#define W 4", text), "W 4");
}

#[test]
fn places_and_counts_are_told() {
    let text = "__LINE__ __FILE__ __COUNTER__ __COUNTER__\n#line 70 \"other.cl\"\n\nhere __FILE__";
    assert_eq!(
        expand("#define here __LINE__", text),
        r#"3 "test.cl" 0 1 71 "other.cl""#
    );
}

#[test]
fn digraphs_trigraphs_and_splices_are_read() {
    assert_eq!(
        expand("%:define A 1\n??=def\\\nine B ??/\n2", "a<:A:> <%B%> ??- x"),
        "a [ 1 ] { 2 } ~ x"
    );
}

#[test]
fn skipped_groups_may_hold_anything() {
    let ahead = "#if 0\nit's ( not \"C\n#nonsense\n#if 1 +\n#endif\n#elif 1\n#warning don't\n#elif 1 / 0\n#endif";
    assert_eq!(expand(ahead, "x"), "x");
}

#[test]
fn conditions_follow_c() {
    for condition in [
        "-1 > 0u",
        "1 || 1 / 0",
        "(0 ? 1u : -1) > 0",
        "1 << 40 > 1 << 39",
        "!unknown",
        "true",
        "'\\xff' < 0",
    ] {
        assert!(holds(condition), "{condition}");
    }
}

#[test]
fn feature_tests_answer_as_clang_does() {
    assert!(holds(
        "__has_attribute(__packed__) && !__has_attribute(nonsense) && defined __has_builtin"
    ));
    assert!(holds(
        "__has_builtin(__builtin_expect) && !__has_builtin(__builtin_amdgcn_ds_bpermute)"
    ));
    assert!(holds(
        "__has_extension(c_static_assert) && !__has_feature(cxx_lambdas)"
    ));
}

#[test]
fn predefined_macros_follow_the_version() {
    let text = "kernel void k() { __OPENCL_C_VERSION__ __opencl_c_pipes __FAST_RELAXED_MATH__ }";
    assert_eq!(
        body(&request(text)),
        "120 __opencl_c_pipes __FAST_RELAXED_MATH__"
    );
    assert_eq!(
        body(&Request {
            fast_relaxed_math: true,
            ..in_version(Standard::Cl30, text)
        }),
        "300 1 1"
    );
    assert!(holds(
        "defined M_PI_F && defined cl_khr_fp64 && INT_MAX == 0x7fffffff && !defined cl_amd_media_ops"
    ));
    assert_eq!(
        kernels(&request("kernel_exec(64, float4) void k(int n) {}")),
        "k(n: int)"
    );
}

#[test]
fn the_constants_of_the_language_have_the_values_of_clang() {
    let listing = clang::run_alone("", &["-E", "-dM"]).output;
    let names = listing.lines().filter_map(|line| line.split(' ').nth(1));
    let is_integer = |name: &&str| {
        (name.starts_with("CLK_") && !name.ends_with("_INTEL"))
            || name.ends_with("_EXP")
            || name.ends_with("T_MIN")
    };
    let names: Vec<_> = names
        .filter(is_integer)
        .filter(|name| !name.starts_with('_') && *name != "FLT_MIN")
        .collect();
    let values = expand("", &names.join(" @ "));
    // Later versions of clang know more names than are assumed here.
    let known = names
        .iter()
        .zip(values.split(" @ "))
        .filter(|(name, value)| *name != value);
    let claims: Vec<_> = known
        .map(|(name, value)| format!("_Static_assert({name} == {value}, \"\");\n"))
        .collect();
    assert!(claims.len() > 50);
    clang::assert_builds(&claims.concat());
}

#[test]
fn fixed_macros_come_first_and_take_one_line_each() {
    let defines = vec![
        define("SQ(x)", "x * // square\n x"),
        define("P", "(2)"),
        define("FAST", ""),
    ];
    let request = Request {
        defines,
        ..request("#if 0\n#define Z\n#endif\nkernel void k() { SQ(P) FAST }")
    };
    assert_eq!(body(&request), "( 2 ) * ( 2 )");
    let unit = unit(&request);
    let start = "#line 1 \"<define>\"\n#define SQ(x) x * x\n#define P (2)\n#define FAST\n#line 1 \"test.cl\"\n";
    assert!(
        unit.embedded.text.starts_with(start),
        "{}",
        unit.embedded.text
    );
    assert_eq!(unit.macro_names, ["FAST", "P", "SQ", "Z"]);
}

#[test]
fn a_fixed_macro_cannot_spill_into_the_source() {
    for (head, text, message) in [
        ("A B", "1", "not a macro's name"),
        ("", "1", "not a macro's name"),
        ("F(x", "1", "not a macro's name"),
        ("A", "1 /* 2", "opens a comment"),
        ("A", "1 \\", "ends in a backslash"),
    ] {
        let found = failure(&Request {
            defines: vec![define(head, text)],
            ..request("")
        })
        .message;
        assert!(found.contains(message), "{found}");
    }
}
