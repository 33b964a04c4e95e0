//! Random numbers that are a function of a seed and an index.

use super::Input;
use crate::fusion::{InlineFunction, Operand, Term};
use crate::number::Kind;
use clbind::{Float, Result, Scalar};
use std::fmt;
use std::marker::PhantomData;

/// Returns an OpenCL C function with this `body`, which takes the seed as `a` and the item's index as `b`, and can
/// call the functions of `philox.h`.
const fn random_function(body: &'static str) -> InlineFunction {
    let prelude = include_str!("../../cl/fused/philox.h");
    InlineFunction { prelude, body }
}

/// Gives a random integer with any value of its type.
static INTEGER: InlineFunction =
    random_function("return sizeof(R) == 8 ? random_pair(a, b) : random_word(a, b);");
/// Gives a uniform `half` in [0, 1).
static HALF: InlineFunction = random_function("return (random_word(a, b) >> 21) * 0x1p-11f;");
/// Gives a uniform `float` in [0, 1).
static FLOAT: InlineFunction = random_function("return (random_word(a, b) >> 8) * 0x1p-24f;");
/// Gives a uniform `double` in [0, 1).
static DOUBLE: InlineFunction = random_function("return (random_pair(a, b) >> 11) * 0x1p-53;");

/// Gives a normally distributed `float`, by Box and Muller's method. The logarithm's argument lies in (0,
/// 1].
static NORMAL_FLOAT: InlineFunction = random_function(
    "float radius = sqrt(-2 * log(random_word(a, 2 * b) * 0x1p-32f + 0x1p-33f));
    return radius * cospi((random_word(a, 2 * b + 1) >> 8) * 0x1p-23f);",
);
/// Gives a normally distributed `double`, by Box and Muller's method. The logarithm's argument lies in (0,
/// 1].
static NORMAL_DOUBLE: InlineFunction = random_function(
    "double radius = sqrt(-2 * log(((random_pair(a, 2 * b) >> 11) + 1) * 0x1p-53));
    return radius * cospi((random_pair(a, 2 * b + 1) >> 11) * 0x1p-52);",
);

/// The input that [`uniform`] and [`normal`] return. See those functions for examples.
#[derive(Clone, Copy)]
#[must_use = "an input is lazy"]
pub struct Random<T> {
    len: usize,
    seed: u64,
    inline_function: &'static InlineFunction,
    item: PhantomData<T>,
}

/// Returns an input of `len` random numbers: integers of any value, or floats from 0 up to but not
/// including 1.
///
/// Each number is a function of the seed and its index alone, and is the same on every device. The numbers come
/// from Philox4x32-10, whose key is the seed, and whose counters 0, 1 and so on give a stream of 32-bit words. An
/// item takes one word, or two if it has 64 bits. The numbers are not suitable for cryptography.
///
/// ```
/// use clbind_kernels::algorithms::{collect, uniform};
///
/// let queue = clbind::Queue::new()?;
/// let x = collect(&queue, uniform::<f32>(100, 7))?.to_vec()?;
/// assert!(x.iter().all(|x| (0.0..1.0).contains(x)));
/// assert_eq!(collect(&queue, uniform::<f32>(3, 7))?.to_vec()?, x[..3]);
/// # Ok::<(), clbind::Error>(())
/// ```
pub fn uniform<T: Scalar>(len: usize, seed: u64) -> Random<T> {
    let inline_function = match (Kind::of::<T>(), size_of::<T>()) {
        (Kind::Float, 2) => &HALF,
        (Kind::Float, 4) => &FLOAT,
        (Kind::Float, _) => &DOUBLE,
        _ => &INTEGER,
    };
    Random::new(len, seed, inline_function)
}

/// Returns an input of `len` random numbers with a normal distribution, whose mean is 0 and whose standard
/// deviation is 1.
///
/// The numbers are made from the same stream of random words as those of [`uniform`], so give the two functions
/// different seeds to get independent numbers. Devices may round the results differently.
///
/// ```
/// use clbind_kernels::algorithms::{Add, normal, reduce};
///
/// let sum = reduce(&clbind::Queue::new()?, normal::<f32>(10_000, 7), 0.0, Add)?;
/// assert!(sum.abs() < 500.0);
/// # Ok::<(), clbind::Error>(())
/// ```
pub fn normal<T: Float>(len: usize, seed: u64) -> Random<T> {
    match size_of::<T>() {
        8 => Random::new(len, seed, &NORMAL_DOUBLE),
        _ => Random::new(len, seed, &NORMAL_FLOAT),
    }
}

impl<T> Random<T> {
    fn new(len: usize, seed: u64, inline_function: &'static InlineFunction) -> Self {
        Self {
            len,
            seed,
            inline_function,
            item: PhantomData,
        }
    }
}

impl<T: Scalar> Input for Random<T> {
    type Item = T;

    fn term(&mut self) -> Result<Term<'_>> {
        let seed = Operand::number(self.seed);
        let index = Term::index(Some(self.len));
        Ok(Term::inline_function::<T>(
            self.inline_function,
            [Term::whole(seed), index],
        ))
    }
}

impl<T> fmt::Debug for Random<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Random");
        fields.field("len", &self.len).field("seed", &self.seed);
        fields.finish_non_exhaustive()
    }
}
