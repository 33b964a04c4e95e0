//! The memory of the random kernels, and the ways in which they access it.

use std::ops::Range;

/// An address space that work-items share.
#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    Global,
    Local,
}

impl Space {
    pub fn name(self) -> &'static str {
        match self {
            Self::Global => "global",
            Self::Local => "local",
        }
    }
}

/// A type that memory is declared with, or is cast to.
#[derive(Clone, Copy, PartialEq)]
pub struct Element {
    pub name: &'static str,
    pub size: usize,
    pub alignment: usize,
}

impl Element {
    const fn new(name: &'static str, size: usize, alignment: usize) -> Self {
        Self {
            name,
            size,
            alignment,
        }
    }
}

pub const BYTE: Element = Element::new("uchar", 1, 1);
pub const HALF_WORD: Element = Element::new("ushort", 2, 2);
pub const WORD: Element = Element::new("uint", 4, 4);
pub const DOUBLE_WORD: Element = Element::new("ulong", 8, 8);
pub const PAIR: Element = Element::new("uint2", 8, 8);
pub const QUAD: Element = Element::new("uint4", 16, 16);
pub const ITEM: Element = Element::new("Item", 12, 4);
pub const ROW: Element = Element::new("Row", 4 * ROW_LENGTH, 4);

/// The elements that any memory may be cast to, if it is aligned for them.
pub const VIEWS: [Element; 7] = [BYTE, HALF_WORD, WORD, DOUBLE_WORD, PAIR, QUAD, ITEM];

/// How many words a `Row` has.
pub const ROW_LENGTH: usize = 5;

/// A buffer or a local variable.
#[derive(Clone, Copy, PartialEq)]
pub struct Object {
    /// The position in [`OBJECTS`].
    pub number: usize,
    pub name: &'static str,
    pub space: Space,
    pub element: Element,
}

impl Object {
    const fn new(number: usize, name: &'static str, space: Space, element: Element) -> Self {
        Self {
            number,
            name,
            space,
            element,
        }
    }
}

pub const X: Object = Object::new(0, "x", Space::Global, WORD);
pub const Y: Object = Object::new(1, "y", Space::Global, WORD);
pub const BYTES: Object = Object::new(2, "bytes", Space::Global, BYTE);
pub const QUADS: Object = Object::new(3, "quads", Space::Global, QUAD);
pub const ITEMS: Object = Object::new(4, "items", Space::Global, ITEM);
/// The only local memory that is a parameter.
pub const TILE: Object = Object::new(5, "tile", Space::Local, WORD);
pub const T: Object = Object::new(6, "t", Space::Local, WORD);
/// The only variable that is no array.
pub const CELL: Object = Object::new(7, "cell", Space::Local, WORD);
pub const ROWS: Object = Object::new(8, "rows", Space::Local, ROW);

pub const OBJECTS: [Object; 12] = [
    X,
    Y,
    BYTES,
    QUADS,
    ITEMS,
    TILE,
    T,
    CELL,
    ROWS,
    Object::new(9, "shorts", Space::Local, HALF_WORD),
    Object::new(10, "vectors", Space::Local, QUAD),
    Object::new(11, "records", Space::Local, ITEM),
];

/// The names of the pointer variables, which point to words.
pub const POINTERS: [&str; 2] = ["p", "q"];

/// What an index is applied to.
#[derive(Clone, Copy)]
pub enum Base {
    Object(Object),
    /// The number is a position in [`POINTERS`].
    Pointer(usize, Space),
}

impl Base {
    pub fn name(self) -> &'static str {
        match self {
            Self::Object(object) => object.name,
            Self::Pointer(pointer, _) => POINTERS[pointer],
        }
    }

    pub fn space(self) -> Space {
        match self {
            Self::Object(object) => object.space,
            Self::Pointer(_, space) => space,
        }
    }

    pub fn element(self) -> Element {
        match self {
            Self::Object(object) => object.element,
            Self::Pointer(..) => WORD,
        }
    }
}

/// A field of a struct, or some neighbouring lanes of a vector.
#[derive(Clone, Copy, PartialEq)]
pub struct Member {
    pub name: &'static str,
    pub owner: Element,
    pub offset: usize,
    pub element: Element,
}

impl Member {
    const fn new(name: &'static str, owner: Element, offset: usize, element: Element) -> Self {
        Self {
            name,
            owner,
            offset,
            element,
        }
    }
}

pub const MEMBERS: [Member; 12] = [
    Member::new("x", PAIR, 0, WORD),
    Member::new("y", PAIR, 4, WORD),
    Member::new("x", QUAD, 0, WORD),
    Member::new("y", QUAD, 4, WORD),
    Member::new("s2", QUAD, 8, WORD),
    Member::new("w", QUAD, 12, WORD),
    Member::new("lo", QUAD, 0, PAIR),
    Member::new("yz", QUAD, 4, PAIR),
    Member::new("hi", QUAD, 8, PAIR),
    Member::new("key", ITEM, 0, WORD),
    Member::new("low", ITEM, 4, HALF_WORD),
    Member::new("next", ITEM, 8, WORD),
];

/// The part of an element that is accessed.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Whole,
    Member(Member),
    /// A word of a `Row`, or a byte of an `Item`'s array `tag`. The access's second operand is the inner index.
    Inner,
    /// This many scalars, through `vload` or `vstore`. The access's second operand is added to the pointer.
    Packed(usize),
}

/// Everything about the target of an access except for its indices.
#[derive(Clone, Copy)]
pub struct Place {
    pub base: Base,
    pub view: Element,
    pub part: Part,
}

impl Place {
    /// Returns the whole elements of a base, with no cast.
    pub fn plain(base: Base) -> Self {
        Self {
            base,
            view: base.element(),
            part: Part::Whole,
        }
    }

    /// Returns the type that is accessed, or for `vload` and `vstore` the type of one lane.
    pub fn element(self) -> Element {
        match self.part {
            Part::Whole | Part::Packed(_) => self.view,
            Part::Member(member) => member.element,
            Part::Inner if self.view == ROW => WORD,
            Part::Inner => BYTE,
        }
    }

    /// Returns the bytes that are accessed, counted from the base. Returns `None` for an inner index that is out of range.
    pub fn bytes(self, index: i128, second: i128) -> Option<Range<i128>> {
        let stride = self.view.size as i128;
        let size = self.element().size as i128;
        let offset = match self.part {
            Part::Whole => 0,
            Part::Member(member) => member.offset as i128,
            Part::Inner if self.view == ROW => (0..ROW_LENGTH as i128)
                .contains(&second)
                .then_some(4 * second)?,
            Part::Inner => (0..2).contains(&second).then_some(6 + second)?,
            Part::Packed(lanes) => {
                let start = (index * lanes as i128 + second) * size;
                return Some(start..start + lanes as i128 * size);
            }
        };
        let start = index * stride + offset;
        Some(start..start + size)
    }

    /// Whether OpenCL C has this access, and it is aligned.
    pub fn allows(self, action: Action) -> bool {
        let has_part = match self.part {
            Part::Whole => self.view != ROW,
            Part::Member(member) => member.owner == self.view,
            Part::Inner => self.view == ROW || self.view == ITEM,
            Part::Packed(_) => self.view.size <= 4,
        };
        let is_buffer = matches!(self.base, Base::Object(object) if object.space == Space::Global);
        let is_aligned = is_buffer || self.view.alignment <= self.base.element().alignment;
        let is_packed = matches!(self.part, Part::Packed(_));
        let has_address = !is_packed && self.view != PAIR && self.view != QUAD;
        let has_action = match action {
            Action::Read | Action::Write => true,
            Action::Update => !is_packed && self.element() != ITEM,
            Action::WriteValue => self.view == WORD && self.part == Part::Whole,
            Action::Atomic(_) | Action::VolatileRead => has_address && self.element() == WORD,
        };
        has_part && is_aligned && has_action
    }
}

/// What an access does.
#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Read,
    /// Writes the work-item's *stamp*, each byte of which is 128 plus the work-item's number.
    Write,
    /// Writes the access's second operand, which is less than 128, so that two work-items can write one value.
    WriteValue,
    /// Adds to the target with `+=`.
    Update,
    /// Calls the atomic function of this name.
    Atomic(&'static str),
    VolatileRead,
}
