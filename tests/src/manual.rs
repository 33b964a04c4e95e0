//! The manual's examples, as doctests.

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../docs/errors.md")]
struct Errors;

#[cfg(doctest)]
#[doc = include_str!("../../docs/algorithms.md")]
struct Algorithms;

#[cfg(doctest)]
#[doc = include_str!("../../docs/generics.md")]
struct Generics;

#[cfg(doctest)]
#[doc = include_str!("../../docs/kernels.md")]
struct Kernels;

#[cfg(doctest)]
#[doc = include_str!("../../docs/loading.md")]
struct Loading;

#[cfg(doctest)]
#[doc = include_str!("../../docs/macro.md")]
struct Macro;

#[cfg(doctest)]
#[doc = include_str!("../../docs/moving.md")]
struct Moving;

#[cfg(doctest)]
#[doc = include_str!("../../docs/runtime.md")]
struct Runtime;

#[cfg(doctest)]
#[doc = include_str!("../../docs/races.md")]
struct Races;

#[cfg(doctest)]
#[doc = include_str!("../../docs/safety.md")]
struct Safety;

#[cfg(doctest)]
#[doc = include_str!("../../docs/streaming.md")]
struct Streaming;

#[cfg(doctest)]
#[doc = include_str!("../../docs/tuning.md")]
struct Tuning;

#[cfg(doctest)]
#[doc = include_str!("../../docs/types.md")]
struct Types;
