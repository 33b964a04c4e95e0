//! This module lists the named constants of OpenCL C whose values the preprocessor does not know.

use clbind_model::{Scalar, Type};
use std::f64::consts;

/// The enums of OpenCL C 2.0, each with the suffixes of its constants' names.
const ENUMS: [(&str, &[&str]); 2] = [
    (
        "memory_order",
        &["relaxed", "acquire", "release", "acq_rel", "seq_cst"],
    ),
    (
        "memory_scope",
        &[
            "work_item",
            "work_group",
            "sub_group",
            "device",
            "all_svm_devices",
            "all_devices",
        ],
    ),
];

/// Returns the names of the constants of OpenCL C's built-in enums.
pub fn enum_constant_names() -> impl Iterator<Item = String> {
    let names_of = |(ty, ends): (&'static str, &'static [&str])| {
        ends.iter().map(move |end| format!("{ty}_{end}"))
    };
    ENUMS.into_iter().flat_map(names_of)
}

/// Returns the type of the built-in constant `name`, and its value if it is a number.
pub fn constant(name: &str) -> Option<(Type, Option<f64>)> {
    for (ty, members) in ENUMS {
        let member = name
            .strip_prefix(ty)
            .and_then(|rest| rest.strip_prefix('_'));
        if member.is_some_and(|member| members.contains(&member)) {
            return Some((Type::Opaque(ty), None));
        }
    }
    let (scalar, value) = match name {
        "MAXFLOAT" | "FLT_MAX" => (Scalar::Float, f32::MAX.into()),
        "FLT_MIN" => (Scalar::Float, f32::MIN_POSITIVE.into()),
        "FLT_EPSILON" => (Scalar::Float, f32::EPSILON.into()),
        "HUGE_VALF" | "INFINITY" => (Scalar::Float, f64::INFINITY),
        "NAN" => (Scalar::Float, f64::NAN),
        "HUGE_VAL" => (Scalar::Double, f64::INFINITY),
        "DBL_MAX" => (Scalar::Double, f64::MAX),
        "DBL_MIN" => (Scalar::Double, f64::MIN_POSITIVE),
        "DBL_EPSILON" => (Scalar::Double, f64::EPSILON),
        "HALF_MAX" => (Scalar::Half, 65504.0),
        "HALF_MIN" => (Scalar::Half, 1.0 / 16384.0),
        "HALF_EPSILON" => (Scalar::Half, 1.0 / 1024.0),
        _ => match (name.strip_suffix("_F"), name.strip_suffix("_H")) {
            (Some(stem), _) => (Scalar::Float, f64::from(mathematical(stem)? as f32)),
            (_, Some(stem)) => (Scalar::Half, mathematical(stem)?),
            _ => (Scalar::Double, mathematical(name)?),
        },
    };
    Some((Type::Scalar(scalar), Some(value)))
}

/// Returns the value of a mathematical constant such as `M_PI`.
fn mathematical(name: &str) -> Option<f64> {
    Some(match name.strip_prefix("M_")? {
        "E" => consts::E,
        "LOG2E" => consts::LOG2_E,
        "LOG10E" => consts::LOG10_E,
        "LN2" => consts::LN_2,
        "LN10" => consts::LN_10,
        "PI" => consts::PI,
        "PI_2" => consts::FRAC_PI_2,
        "PI_4" => consts::FRAC_PI_4,
        "1_PI" => consts::FRAC_1_PI,
        "2_PI" => consts::FRAC_2_PI,
        "2_SQRTPI" => consts::FRAC_2_SQRT_PI,
        "SQRT2" => consts::SQRT_2,
        "SQRT1_2" => consts::FRAC_1_SQRT_2,
        _ => return None,
    })
}
