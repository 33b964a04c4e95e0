//! Lazy sequences of items.

use crate::fusion::{Operand, Term, Value};
use clbind::{Buffer, DeviceType, Error, ErrorKind, Function, Result, Slice, Var, View, ViewMut};
use std::marker::PhantomData;

/// A sequence of items, which are computed by the kernel that uses them. This trait is sealed.
///
/// | input | its items |
/// | --- | --- |
/// | `&Slice<T>`, `&Buffer<T>`, a view | the elements |
/// | [`indices`] | `0..n` |
/// | [`repeat`], `&Var<T>` | one value, as often as the other inputs need |
/// | [`map`] | a device function of other inputs' items |
/// | [`uniform`](super::uniform), [`normal`](super::normal) | random numbers |
///
/// ```
/// use clbind::{Queue, Result};
/// use clbind_kernels::algorithms::{Add, Input, indices, reduce};
///
/// fn total(queue: &Queue, input: impl Input<Item = u32>) -> Result<u32> {
///     reduce(queue, input, 0, Add)
/// }
///
/// let queue = Queue::new()?;
/// assert_eq!(total(&queue, indices(5))?, 10);
/// assert_eq!(total(&queue, &queue.upload(&[4, 5])?)?, 9);
/// # Ok::<(), clbind::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no input",
    label = "expected `&Slice<T>`, `&Buffer<T>`, `&Var<T>`, a view, or what `map`, `indices` or `repeat` gives",
    note = "a function or a tuple of inputs becomes one through `map(inputs, function)`, and a single value through `repeat`",
    note = "for an `x` that is a `&mut Slice<T>`, write `&*x`"
)]
pub trait Input {
    /// The type of the items, which is a `DeviceType` or `bool`.
    type Item;

    #[doc(hidden)]
    fn term(&mut self) -> Result<Term<'_>>;
}

/// One [`Input`], or a tuple of up to twelve inputs, whose items are paired by index as with `zip`. This trait is
/// sealed.
///
/// A device function takes the items at one index as its arguments. A nested tuple is flattened, so each of its
/// inputs gives one argument, and `()` gives none.
///
/// ```
/// use clbind_kernels::algorithms::{collect, indices, map, repeat};
///
/// #[clbind::function(expr = "first + step * i")]
/// fn ramp(i: u32, first: f32, step: f32) -> f32;
///
/// let input = map((indices(3), repeat(1.0f32), repeat(0.5f32)), ramp);
/// assert_eq!(collect(&clbind::Queue::new()?, input)?.to_vec()?, [1.0, 1.5, 2.0]);
/// # Ok::<(), clbind::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no input, and no tuple of inputs",
    label = "expected `&Slice<T>`, `&Buffer<T>`, `&Var<T>`, a view, or what `map`, `indices` or `repeat` gives",
    note = "a single value becomes an input through `repeat`"
)]
pub trait Inputs {
    /// The tuple type `A`, with the item type of each of these inputs appended.
    type After<A: Tuple>: Tuple;

    #[doc(hidden)]
    fn add_terms<'a>(&'a mut self, terms: &mut Vec<Term<'a>>) -> Result<()>;
}

#[diagnostic::do_not_recommend]
impl<I: Input> Inputs for I {
    type After<A: Tuple> = A::With<I::Item>;

    fn add_terms<'a>(&'a mut self, terms: &mut Vec<Term<'a>>) -> Result<()> {
        terms.push(self.term()?);
        Ok(())
    }
}

/// A tuple of the types of a device function's arguments.
pub trait Tuple {
    /// This tuple with `T` appended.
    type With<T>: Tuple;
}

/// The type of an argument list that is too long. No device function takes it, so its name shows in the
/// error.
pub struct MoreThanSixteenArguments;

impl Tuple for MoreThanSixteenArguments {
    type With<T> = Self;
}

/// Implements [`Tuple`] for tuples of each length up to the number of names given.
macro_rules! tuples {
    ($($part:ident)*;) => {
        impl<$($part),*> Tuple for ($($part,)*) {
            type With<T> = MoreThanSixteenArguments;
        }
    };
    ($($part:ident)*; $next:ident $($rest:ident)*) => {
        impl<$($part),*> Tuple for ($($part,)*) {
            type With<T> = ($($part,)* T,);
        }
        tuples!($($part)* $next; $($rest)*);
    };
}
tuples!(; A B C D E F G H I J K L M N O P);

impl Inputs for () {
    type After<A: Tuple> = A;

    fn add_terms<'a>(&'a mut self, _: &mut Vec<Term<'a>>) -> Result<()> {
        Ok(())
    }
}

/// Implements [`Inputs`] for tuples of each length up to the number of names given.
macro_rules! tuples_of_inputs {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Inputs, $($rest: Inputs),*> Inputs for ($first, $($rest,)*) {
            type After<A: Tuple> = <($($rest,)*) as Inputs>::After<$first::After<A>>;

            #[allow(non_snake_case, reason = "each part has the name of its type")]
            fn add_terms<'a>(&'a mut self, terms: &mut Vec<Term<'a>>) -> Result<()> {
                let ($first, $($rest,)*) = self;
                $first.add_terms(terms)?;
                $($rest.add_terms(terms)?;)*
                Ok(())
            }
        }
        tuples_of_inputs!($($rest)*);
    };
}
tuples_of_inputs!(I1 I2 I3 I4 I5 I6 I7 I8 I9 I10 I11 I12);

/// Implements [`Input`] for each type of memory, with its elements as the items.
macro_rules! memory {
    ($($ty:ty),+) => {$(
        impl<T: DeviceType> Input for $ty {
            type Item = T;

            fn term(&mut self) -> Result<Term<'_>> {
                Ok(Term::of::<T>(self))
            }
        }
    )+};
}
memory!(
    &Slice<T>,
    &Buffer<T>,
    View<'_, T>,
    &View<'_, T>,
    &ViewMut<'_, T>
);

impl<T: DeviceType> Input for &Var<T> {
    type Item = T;

    fn term(&mut self) -> Result<Term<'_>> {
        Ok(Term::first(Operand::shared::<T>(self)))
    }
}

/// The input that [`indices`] returns. See that function for an example.
#[derive(Clone, Copy, Debug)]
#[must_use = "an input is lazy"]
pub struct Indices(usize);

/// Returns an input with the items `0..len`, as `u32`. If `len` is more than 2^32, the algorithm that is given this
/// input fails.
///
/// ```
/// use clbind_kernels::algorithms::{collect, indices};
///
/// assert_eq!(collect(&clbind::Queue::new()?, indices(3))?.to_vec()?, [0, 1, 2]);
/// # Ok::<(), clbind::Error>(())
/// ```
pub fn indices(len: usize) -> Indices {
    Indices(len)
}

impl Input for Indices {
    type Item = u32;

    fn term(&mut self) -> Result<Term<'_>> {
        let len = self.0;
        if len as u64 > 1 << 32 {
            let text = format!(
                "`indices` are `u32`, so there are at most 4294967296, but {len} were asked for. Work on a \
                 part at a time."
            );
            return Err(Error::new(ErrorKind::Limit, text));
        }
        Ok(Term::index(Some(len)).converted::<u32>())
    }
}

/// The input that [`repeat`] returns. See that function for an example.
#[derive(Clone, Copy)]
#[must_use = "an input is lazy"]
pub struct Repeat<T: Value>(T::Stored);

/// Returns an input that repeats one value as often as the other inputs need. The value is an argument of
/// the kernel, so changing it builds no new program.
///
/// ```
/// use clbind_kernels::algorithms::{Mul, repeat, update};
///
/// let queue = clbind::Queue::new()?;
/// let mut x = queue.upload(&[1, 2])?;
/// update(&queue, &mut x, repeat(10), Mul)?;
/// assert_eq!(x.to_vec()?, [10, 20]);
/// # Ok::<(), clbind::Error>(())
/// ```
pub fn repeat<T: Value>(value: T) -> Repeat<T> {
    Repeat(value.into())
}

impl<T: Value> Input for Repeat<T> {
    type Item = T;

    fn term(&mut self) -> Result<Term<'_>> {
        Ok(Term::value(&mut self.0))
    }
}

impl<T: Value> std::fmt::Debug for Repeat<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Repeat").finish_non_exhaustive()
    }
}

/// The input that [`map`] returns. See that function for an example.
#[must_use = "an input is lazy"]
pub struct Map<I, F> {
    inputs: I,
    function: PhantomData<fn() -> F>,
}

/// Returns an input that applies a device function to each item. The parts of a tuple become the function's
/// arguments.
///
/// ```
/// use clbind_kernels::algorithms::{Add, map, reduce};
///
/// #[clbind::function(expr = "flag")]
/// fn widen(flag: u8) -> u32;
///
/// let queue = clbind::Queue::new()?;
/// let flags = queue.upload(&[1u8; 300])?;
/// assert_eq!(reduce(&queue, map(&flags, widen), 0, Add)?, 300);
/// # Ok::<(), clbind::Error>(())
/// ```
pub fn map<I: Inputs, F: Function<I::After<()>>>(inputs: I, function: F) -> Map<I, F> {
    drop(function); // The function's type is all that is needed.
    let function = PhantomData;
    Map { inputs, function }
}

impl<I: Inputs, F: Function<I::After<()>>> Input for Map<I, F> {
    type Item = F::Output;

    fn term(&mut self) -> Result<Term<'_>> {
        let mut arguments = Vec::new();
        self.inputs.add_terms(&mut arguments)?;
        Ok(Term::function::<_, F>(arguments))
    }
}

impl<I: Clone, F> Clone for Map<I, F> {
    fn clone(&self) -> Self {
        let inputs = self.inputs.clone();
        let function = PhantomData;
        Self { inputs, function }
    }
}

impl<I: Copy, F> Copy for Map<I, F> {}

impl<I: std::fmt::Debug, F> std::fmt::Debug for Map<I, F> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Map")
            .field(&self.inputs)
            .finish_non_exhaustive()
    }
}

/// Converts an input to a `Term`, which is the expression that computes each item, and gives that expression the
/// type `T`.
#[track_caller]
pub(super) fn typed<T: DeviceType>(input: &mut impl Input<Item = T>) -> Result<Term<'_>> {
    Ok(input.term()?.typed::<T>())
}

/// Returns the number of items that all the input expressions in `terms` have. It fails if their lengths differ, or
/// if none has a length because all only repeat values. Errors name the public `function`.
pub(super) fn length(function: &str, terms: &[&Term]) -> Result<usize> {
    Term::common_len(function, terms)?.ok_or_else(|| {
        let text = format!(
            "`{function}` needs a length, but its inputs only repeat values. Map them together with memory, \
             or with `indices(n)`."
        );
        Error::new(ErrorKind::InvalidArgument, text)
    })
}

/// Fails unless `input` has an item for each element of `out`, or only repeats values.
pub(super) fn check_fills(function: &str, out: &Operand, name: &str, input: &Term) -> Result<()> {
    let len = Term::common_len(function, &[input])?.unwrap_or(out.len);
    crate::lengths::check_lengths(function, "out", out.len, name, len)
}
