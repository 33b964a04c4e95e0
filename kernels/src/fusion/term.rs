//! The input expressions and the combining operators of the algorithms, with their Rust types erased.

use super::plan::{ByAddress, Passing};
use super::{Code, InlineFunction, Type};
use clbind::__private::{Argument, MacroValue, Memory};
use clbind::{DeviceType, Error, ErrorKind, Result, Slice};
use std::panic::Location;

/// The place in the user's code that passed a device function in. If a run-time check fails in that function, the
/// error message names this place.
pub(super) type Caller = Option<&'static Location<'static>>;

/// The size of the largest value that is passed as a kernel argument, which is that of the largest vector. A device
/// may limit all arguments of a kernel to 1,024 bytes together.
const MAX_ARGUMENT_BYTES: usize = 128;

/// An argument, with its type, for a kernel that is put together at run time. It is a value or a slice of device
/// memory.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub(super) argument: Argument<'a>,
    pub(super) ty: Type,
    pub(super) passing: Passing,
    /// The address of the `Slice`, so that memory which a kernel names twice becomes one parameter. It is
    /// `None` for a value.
    pub(super) address: Option<*const ()>,
    /// The number of elements of a slice, or 0 for a value.
    pub(crate) len: usize,
}

impl<'a> Operand<'a> {
    fn new<T: DeviceType>(argument: Argument<'a>, passing: Passing) -> Self {
        Self {
            argument,
            ty: Type::of::<T>(),
            passing,
            address: None,
            len: 0,
        }
    }

    /// Passes memory that the kernel only reads.
    pub(crate) fn shared<T: DeviceType>(slice: &'a Slice<T>) -> Self {
        Self {
            address: Some(std::ptr::from_ref(slice).cast()),
            len: slice.len(),
            ..Self::new::<T>(slice.shared(), Passing::Shared)
        }
    }

    /// Passes memory that the kernel may write.
    pub(crate) fn exclusive<T: DeviceType>(slice: &'a mut Slice<T>) -> Self {
        Self {
            address: Some(std::ptr::from_ref(slice).cast()),
            len: slice.len(),
            ..Self::new::<T>(slice.exclusive(), Passing::Exclusive)
        }
    }

    /// Passes a value as a kernel argument.
    fn value<T: DeviceType>(value: &'a mut T) -> Self {
        // SAFETY: `T::SHAPE` is the shape of `value`.
        Self::new::<T>(unsafe { Argument::value(value, T::SHAPE) }, Passing::Value)
    }

    /// Passes a number without borrowing it.
    pub(crate) fn number<T: DeviceType + MacroValue>(number: T) -> Self {
        Self::new::<T>(Argument::macro_value(number), Passing::Value)
    }

    /// Passes a length or an index as a `ulong`.
    pub(crate) fn size(size: usize) -> Self {
        Self::number(size as u64)
    }

    pub(crate) fn ty(&self) -> Type {
        self.ty
    }
}

/// An expression that computes an item from its index.
#[derive(Clone)]
pub struct Term<'a> {
    /// The item's type, or `None` for a device function's result that has not been converted yet.
    pub(super) ty: Option<Type>,
    pub(super) kind: Kind<'a>,
    pub(super) caller: Caller,
}

/// The operation of a [`Term`].
#[derive(Clone)]
pub(super) enum Kind<'a> {
    /// The operand itself, which is a value or a pointer, and is the same for each item.
    Whole(Operand<'a>),
    /// The operand's element at the item's index.
    Elements(Operand<'a>),
    /// The operand's first element, for each item.
    First(Operand<'a>),
    /// The item's index, with the number of items if the input states one.
    Index(Option<usize>),
    /// The value of the inner expression at the next index. At the last index it is the value at that same index.
    Next(Box<Term<'a>>),
    Call(Code, Vec<Term<'a>>),
}

/// Converts its argument to the result type, as C does.
static CONVERT: InlineFunction = InlineFunction::new("return a;");

impl<'a> Term<'a> {
    fn new(ty: Type, kind: Kind<'a>) -> Self {
        Self {
            ty: Some(ty),
            kind,
            caller: None,
        }
    }

    /// Returns an expression whose value for each item is the kernel argument `operand` itself, a value or a
    /// pointer.
    pub(crate) fn whole(operand: Operand<'a>) -> Self {
        Self::new(operand.ty, Kind::Whole(operand))
    }

    /// Returns an expression whose value for each item is `value`. A large value is passed through memory.
    pub(crate) fn value<T: DeviceType>(value: &'a mut T) -> Self {
        if size_of::<T>() <= MAX_ARGUMENT_BYTES {
            Self::whole(Operand::value(value))
        } else {
            let memory = std::slice::from_ref(value).shared();
            Self::first(Operand::new::<T>(memory, Passing::Shared))
        }
    }

    /// Returns an expression whose item `i` is element `i` of the memory `operand`.
    pub(crate) fn elements(operand: Operand<'a>) -> Self {
        Self::new(operand.ty, Kind::Elements(operand))
    }

    /// Returns an expression whose item `i` is `slice[i]`.
    pub(crate) fn of<T: DeviceType>(slice: &'a Slice<T>) -> Self {
        Self::elements(Operand::shared(slice))
    }

    /// Returns an expression whose value for each item is the first element of the memory `operand`, which must not
    /// be empty.
    pub(crate) fn first(operand: Operand<'a>) -> Self {
        Self::new(operand.ty, Kind::First(operand))
    }

    /// Returns an expression whose item `i` is `i`, as `u64`. `len` is the number of items, or `None` if other
    /// inputs decide that number.
    pub(crate) fn index(len: Option<usize>) -> Self {
        Self::new(Type::of::<u64>(), Kind::Index(len))
    }

    /// Returns an expression whose item `i` is item `i + 1` of `self`. The last item keeps its own value.
    pub(crate) fn next(self) -> Self {
        Self {
            ty: self.ty,
            kind: Kind::Next(Box::new(self)),
            caller: None,
        }
    }

    /// Returns a call of an inline function whose result is an `R`. The types of the arguments must be
    /// known.
    pub(crate) fn inline_function<R: DeviceType>(
        inline_function: &'static InlineFunction,
        arguments: impl Into<Vec<Self>>,
    ) -> Self {
        let code = Code::Inline(ByAddress(inline_function));
        Self::new(Type::of::<R>(), Kind::Call(code, arguments.into()))
    }

    /// Returns an expression whose items are the byte 1 where the items of `self` and `other` differ, and 0
    /// elsewhere.
    pub(crate) fn differs_from(self, other: Self) -> Self {
        Self::new(
            Type::of::<u8>(),
            Kind::Call(Code::Differs, vec![self, other]),
        )
    }

    /// Returns a call of the device function `F`. Its type is unknown until [`Self::typed`] is called.
    #[cfg(feature = "checked")]
    pub(crate) fn function<Args, F: clbind::Function<Args>>(arguments: Vec<Self>) -> Self {
        let kind = Kind::Call(Code::Function(ByAddress(F::DEFINITION)), arguments);
        Self {
            ty: None,
            kind,
            caller: None,
        }
    }

    /// If this expression is a call of a device function and has no type yet, converts the call's result to `T`,
    /// which must be possible. Any other expression is returned unchanged.
    #[track_caller]
    pub(crate) fn typed<T: DeviceType>(mut self) -> Self {
        if self.ty.is_some() {
            return self;
        }
        self.ty = Some(Type::of::<T>());
        self.caller = Some(Location::caller());
        self.converted::<T>()
    }

    /// Returns this term converted to `T` by C's rules.
    pub(crate) fn converted<T: DeviceType>(self) -> Self {
        Self::inline_function::<T>(&CONVERT, [self])
    }

    /// Calls `visitor` on this term and on each term inside it.
    pub(super) fn visit(&self, visitor: &mut impl FnMut(&Kind<'a>)) {
        visitor(&self.kind);
        match &self.kind {
            Kind::Next(term) => term.visit(visitor),
            Kind::Call(_, arguments) => arguments.iter().for_each(|term| term.visit(visitor)),
            _ => {}
        }
    }

    /// Returns the element size in bytes of each distinct slice that the expressions in `terms` read item by item.
    pub(crate) fn element_sizes(terms: &[&Self]) -> Vec<usize> {
        let mut arrays = Vec::new();
        for term in terms {
            term.visit(&mut |kind| match kind {
                Kind::Elements(operand) if !arrays.contains(&(operand.address, operand.ty)) => {
                    arrays.push((operand.address, operand.ty));
                }
                _ => {}
            });
        }
        arrays.iter().map(|array| array.1.size()).collect()
    }

    /// Returns the number of items that all the expressions in `terms` have, or `None` if none has a length. It
    /// fails if the lengths differ, with an error that names `function`.
    pub(crate) fn common_len(function: &str, terms: &[&Self]) -> Result<Option<usize>> {
        let mut lengths = Vec::new();
        for term in terms {
            term.visit(&mut |kind| match *kind {
                Kind::Elements(Operand { len, .. }) | Kind::Index(Some(len)) => lengths.push(len),
                _ => {}
            });
        }
        lengths.dedup();
        match lengths[..] {
            [one, other, ..] => Err(Error::new(
                ErrorKind::InvalidArgument,
                format!(
                    "`{function}` needs inputs of equal lengths, but one has {one} items and another has \
                     {other}. Take a part of the longer one, with `slice`."
                ),
            )),
            _ => Ok(lengths.pop()),
        }
    }
}

/// An associative function of two values.
#[derive(Clone, Copy)]
pub struct Operator {
    pub(super) code: Code,
    /// Whether the operator's arguments may be swapped.
    pub(crate) commutes: bool,
    /// The inner operator that `code` calls as `COMBINE_VALUES`, and the type of its operands.
    pub(super) inner: Option<(Code, Type)>,
    pub(super) caller: Caller,
}

impl Operator {
    /// Returns an operator whose arguments may be swapped.
    pub const fn commutative(inline_function: &'static InlineFunction) -> Self {
        Self {
            code: Code::Inline(ByAddress(inline_function)),
            commutes: true,
            caller: None,
            inner: None,
        }
    }

    /// Returns the device function `F` as an operator.
    #[cfg(feature = "checked")]
    #[track_caller]
    pub fn function<T, F: clbind::Function<(T, T), Output = T>>(_: F) -> Self {
        Self {
            code: Code::Function(ByAddress(F::DEFINITION)),
            commutes: F::COMMUTES,
            caller: Some(Location::caller()),
            inner: None,
        }
    }

    /// Returns an operator that runs `inline_function`, which can call this operator as `COMBINE_VALUES` on
    /// values of type `T`.
    pub fn within<T: DeviceType>(self, inline_function: &'static InlineFunction) -> Self {
        Self {
            code: Code::Inline(ByAddress(inline_function)),
            commutes: false,
            caller: self.caller,
            inner: Some((self.code, Type::of::<T>())),
        }
    }
}

/// Returns the function that converts a device function's result to the kernel's type. The device function and the
/// kernel have separate sources, so one Rust struct is a distinct C struct in each.
pub(super) fn conversion() -> Code {
    Code::Inline(ByAddress(&CONVERT))
}
