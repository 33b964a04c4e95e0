//! Reserved names, and suggestions.

use clbind_model::nearest;
use clbind_syntax::is_reserved;

#[test]
fn the_language_reserves_words_but_not_functions() {
    let reserved = "for global kernel pipe restrict half float4 quad bool2 float4x4 image2d_t atomic_int size_t \
        true NAN M_PI M_PI_F INT_MAX NULL CLK_RGBA __mine";
    for name in reserved.split(' ') {
        assert!(is_reserved(name), "{name}");
    }
    for name in [
        "", "x", "min", "length", "dot", "float5", "int04", "M", "INT", "Global", "_pad", "image",
    ] {
        assert!(!is_reserved(name), "{name}");
    }
}

#[test]
fn only_a_near_name_is_suggested() {
    let names = ["axpy", "reduce_sum", "reduce_min", "x"];
    assert_eq!(nearest("apxy", names), Some("axpy"));
    assert_eq!(nearest("AXPY", names), Some("axpy"));
    assert_eq!(nearest("reducemin", names), Some("reduce_min"));
    assert_eq!(nearest("blur", names), None);
    assert_eq!(nearest("y", names), None);
}
