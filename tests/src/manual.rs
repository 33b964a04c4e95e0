//! The book's examples, as doctests. Those of the macros' pages run as their rustdoc, and `tests/compile` follows the pages that have steps.

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../docs/guide/algorithms.md")]
struct Algorithms;

#[cfg(doctest)]
#[doc = include_str!("../../docs/guide/kernels.md")]
struct Kernels;

#[cfg(doctest)]
#[doc = include_str!("../../docs/guide/loading.md")]
struct Loading;

#[cfg(doctest)]
#[doc = include_str!("../../docs/guide/moving.md")]
struct Moving;

#[cfg(doctest)]
#[doc = include_str!("../../docs/guide/races.md")]
struct Races;

#[cfg(doctest)]
#[doc = include_str!("../../docs/guide/streaming.md")]
struct Streaming;

#[cfg(doctest)]
#[doc = include_str!("../../docs/guide/tuning.md")]
struct Tuning;

#[cfg(doctest)]
#[doc = include_str!("../../docs/reference/errors.md")]
struct Errors;

#[cfg(doctest)]
#[doc = include_str!("../../docs/reference/generics.md")]
struct Generics;

#[cfg(doctest)]
#[doc = include_str!("../../docs/reference/macro.md")]
struct Macro;

#[cfg(doctest)]
#[doc = include_str!("../../docs/reference/runtime.md")]
struct Runtime;

#[cfg(doctest)]
#[doc = include_str!("../../docs/reference/types.md")]
struct Types;

#[cfg(doctest)]
#[doc = include_str!("../../docs/reference/unchecked.md")]
struct Unchecked;
