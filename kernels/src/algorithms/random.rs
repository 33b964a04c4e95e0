//! Random numbers that are a function of a seed and an index.

use super::Input;
use crate::fusion::{Formula, Operand, Term};
use crate::number::Kind;
use clbind::{Float, Result, Scalar};
use std::fmt;
use std::marker::PhantomData;

/// A formula of the seed `a` and the index `b`.
const fn of_stream(body: &'static str) -> Formula {
    let ahead = include_str!("../../cl/fused/philox.h");
    Formula { ahead, body }
}

static INTEGER: Formula =
    of_stream("return sizeof(R) == 8 ? random_pair(a, b) : random_word(a, b);");
static HALF: Formula = of_stream("return (random_word(a, b) >> 21) * 0x1p-11f;");
static FLOAT: Formula = of_stream("return (random_word(a, b) >> 8) * 0x1p-24f;");
static DOUBLE: Formula = of_stream("return (random_pair(a, b) >> 11) * 0x1p-53;");

/// By Box and Muller's method. The logarithm's argument lies in (0, 1].
static NORMAL_FLOAT: Formula = of_stream(
    "float radius = sqrt(-2 * log(random_word(a, 2 * b) * 0x1p-32f + 0x1p-33f));
    return radius * cospi((random_word(a, 2 * b + 1) >> 8) * 0x1p-23f);",
);
static NORMAL_DOUBLE: Formula = of_stream(
    "double radius = sqrt(-2 * log(((random_pair(a, 2 * b) >> 11) + 1) * 0x1p-53));
    return radius * cospi((random_pair(a, 2 * b + 1) >> 11) * 0x1p-52);",
);

/// The input that [`uniform`] and [`normal`] give, which have examples.
#[derive(Clone, Copy)]
#[must_use = "an input is lazy"]
pub struct Random<T> {
    len: usize,
    seed: u64,
    formula: &'static Formula,
    item: PhantomData<T>,
}

/// `len` random numbers: integers of any value, or floats from 0 up to but not including 1.
///
/// Each is a function of the seed and its index alone, and is the same on every device. They come from
/// Philox4x32-10, whose key is the seed, and whose counters 0, 1 and so on give a stream of 32-bit words.
/// An item takes one word, or two if it has 64 bits. They are not for cryptography.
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
    let formula = match (Kind::of::<T>(), size_of::<T>()) {
        (Kind::Float, 2) => &HALF,
        (Kind::Float, 4) => &FLOAT,
        (Kind::Float, _) => &DOUBLE,
        _ => &INTEGER,
    };
    Random::new(len, seed, formula)
}

/// `len` random numbers with a normal distribution, whose mean is 0 and whose standard deviation is 1.
///
/// They come from the stream of [`uniform`], so give the two different seeds. Devices may round them
/// differently.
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
    fn new(len: usize, seed: u64, formula: &'static Formula) -> Self {
        Self {
            len,
            seed,
            formula,
            item: PhantomData,
        }
    }
}

impl<T: Scalar> Input for Random<T> {
    type Item = T;

    fn term(&mut self) -> Result<Term<'_>> {
        let (seed, index) = (Operand::number(self.seed), Term::index(Some(self.len)));
        Ok(Term::formula::<T>(self.formula, [Term::whole(seed), index]))
    }
}

impl<T> fmt::Debug for Random<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Random");
        fields.field("len", &self.len).field("seed", &self.seed);
        fields.finish_non_exhaustive()
    }
}
