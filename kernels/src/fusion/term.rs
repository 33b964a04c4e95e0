//! Inputs and operators, with their Rust types erased.

use super::plan::{ByAddress, Passing};
use super::{Code, Formula, Type};
use clbind::__private::{Argument, MacroValue, Memory};
use clbind::{DeviceType, Error, ErrorKind, Result, Slice};
use std::panic::Location;

/// Where a device function was passed in, for the message of its fault.
pub(super) type Caller = Option<&'static Location<'static>>;

/// A kernel's argument.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub(super) argument: Argument<'a>,
    pub(super) ty: Type,
    pub(super) passing: Passing,
    /// Of the `Slice`, so that memory which a kernel names twice is one parameter.
    pub(super) address: Option<*const ()>,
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

    pub(crate) fn shared<T: DeviceType>(slice: &'a Slice<T>) -> Self {
        Self {
            address: Some(std::ptr::from_ref(slice).cast()),
            len: slice.len(),
            ..Self::new::<T>(slice.shared(), Passing::Shared)
        }
    }

    pub(crate) fn exclusive<T: DeviceType>(slice: &'a mut Slice<T>) -> Self {
        Self {
            address: Some(std::ptr::from_ref(slice).cast()),
            len: slice.len(),
            ..Self::new::<T>(slice.exclusive(), Passing::Exclusive)
        }
    }

    pub(crate) fn value<T: DeviceType>(value: &'a mut T) -> Self {
        // SAFETY: the shape is its own.
        Self::new::<T>(unsafe { Argument::value(value, T::SHAPE) }, Passing::Value)
    }

    pub(crate) fn number<T: DeviceType + MacroValue>(number: T) -> Self {
        Self::new::<T>(Argument::macro_value(number), Passing::Value)
    }

    pub(crate) fn size(size: usize) -> Self {
        Self::number(size as u64)
    }

    pub(crate) fn ty(&self) -> Type {
        self.ty
    }
}

/// How an item is computed from its index.
#[derive(Clone)]
pub struct Term<'a> {
    pub(super) ty: Option<Type>,
    pub(super) kind: Kind<'a>,
    pub(super) caller: Caller,
}

#[derive(Clone)]
pub(super) enum Kind<'a> {
    /// A value, or a pointer.
    Whole(Operand<'a>),
    Elements(Operand<'a>),
    First(Operand<'a>),
    /// With the number of items, if it states one.
    Index(Option<usize>),
    /// Of the next item, or of the last one again.
    Next(Box<Term<'a>>),
    Call(Code, Vec<Term<'a>>),
}

static CONVERT: Formula = Formula::new("return a;");

impl<'a> Term<'a> {
    fn new(ty: Type, kind: Kind<'a>) -> Self {
        Self {
            ty: Some(ty),
            kind,
            caller: None,
        }
    }

    pub(crate) fn whole(operand: Operand<'a>) -> Self {
        Self::new(operand.ty, Kind::Whole(operand))
    }

    pub(crate) fn elements(operand: Operand<'a>) -> Self {
        Self::new(operand.ty, Kind::Elements(operand))
    }

    pub(crate) fn of<T: DeviceType>(slice: &'a Slice<T>) -> Self {
        Self::elements(Operand::shared(slice))
    }

    /// The operand must have an element.
    pub(crate) fn first(operand: Operand<'a>) -> Self {
        Self::new(operand.ty, Kind::First(operand))
    }

    pub(crate) fn index(len: Option<usize>) -> Self {
        Self::new(Type::of::<u64>(), Kind::Index(len))
    }

    pub(crate) fn next(self) -> Self {
        Self {
            ty: self.ty,
            kind: Kind::Next(Box::new(self)),
            caller: None,
        }
    }

    /// The arguments' types must be known.
    pub(crate) fn formula<R: DeviceType>(
        formula: &'static Formula,
        arguments: impl Into<Vec<Self>>,
    ) -> Self {
        let code = Code::Formula(ByAddress(formula));
        Self::new(Type::of::<R>(), Kind::Call(code, arguments.into()))
    }

    /// 1 or 0.
    pub(crate) fn differs_from(self, other: Self) -> Self {
        Self::new(
            Type::of::<u8>(),
            Kind::Call(Code::Differs, vec![self, other]),
        )
    }

    #[cfg(feature = "checked")]
    pub(crate) fn function<Args, F: clbind::Function<Args>>(arguments: Vec<Self>) -> Self {
        let kind = Kind::Call(Code::Function(ByAddress(F::DEFINITION)), arguments);
        Self {
            ty: None,
            kind,
            caller: None,
        }
    }

    /// It as a `T`, to which a device function's result must convert.
    #[track_caller]
    pub(crate) fn typed<T: DeviceType>(mut self) -> Self {
        if self.ty.is_some() {
            return self;
        }
        (self.ty, self.caller) = (Some(Type::of::<T>()), Some(Location::caller()));
        self.converted::<T>()
    }

    /// As C converts it.
    pub(crate) fn converted<T: DeviceType>(self) -> Self {
        Self::formula::<T>(&CONVERT, [self])
    }

    pub(super) fn visit(&self, visitor: &mut impl FnMut(&Kind<'a>)) {
        visitor(&self.kind);
        match &self.kind {
            Kind::Next(term) => term.visit(visitor),
            Kind::Call(_, arguments) => arguments.iter().for_each(|term| term.visit(visitor)),
            _ => {}
        }
    }

    /// The size of an element of each array that the terms read.
    pub(crate) fn element_sizes(terms: &[&Self]) -> Vec<usize> {
        let mut arrays = Vec::new();
        for term in terms {
            term.visit(&mut |kind| match kind {
                Kind::Elements(it) if !arrays.contains(&(it.address, it.ty)) => {
                    arrays.push((it.address, it.ty));
                }
                _ => {}
            });
        }
        arrays.iter().map(|array| array.1.size()).collect()
    }

    /// The number of items that the terms have together, unless none states one.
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
    pub(crate) commutes: bool,
    /// What its formula calls as `COMBINE_VALUES`, and on which type.
    pub(super) of_values: Option<(Code, Type)>,
    pub(super) caller: Caller,
}

impl Operator {
    pub const fn commutative(formula: &'static Formula) -> Self {
        Self {
            code: Code::Formula(ByAddress(formula)),
            commutes: true,
            caller: None,
            of_values: None,
        }
    }

    #[cfg(feature = "checked")]
    #[track_caller]
    pub fn function<T, F: clbind::Function<(T, T), Output = T>>(_: F) -> Self {
        Self {
            code: Code::Function(ByAddress(F::DEFINITION)),
            commutes: F::COMMUTES,
            caller: Some(Location::caller()),
            of_values: None,
        }
    }

    /// An operator whose formula calls this one, on values of type `T`.
    pub fn within<T: DeviceType>(self, formula: &'static Formula) -> Self {
        Self {
            code: Code::Formula(ByAddress(formula)),
            commutes: false,
            caller: self.caller,
            of_values: Some((self.code, Type::of::<T>())),
        }
    }
}

/// Each source has its own structs, so a device function's result is converted to the kernel's.
pub(super) fn conversion() -> Code {
    Code::Formula(ByAddress(&CONVERT))
}
