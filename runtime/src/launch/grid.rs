//! The work-items that a caller asks for.

use std::fmt;

/// The work-items of a launch, in one to three dimensions.
///
/// A `usize`, `[usize; 2]` or `[usize; 3]` is a grid by itself. If no local size is given, the kernel's
/// `reqd_work_group_size` is used, or else a size is chosen at launch. An empty grid launches nothing.
///
/// ```
/// use clbind::Grid;
///
/// let tiles = Grid::new([1920, 1080]).local([16, 16]).round_up();
/// let second_half = Grid::new(500).offset(500);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Grid {
    pub(super) global: Extent,
    pub(super) local: Option<Extent>,
    pub(super) offset: Option<Extent>,
    pub(super) round_up: bool,
    /// Whether `global` counts work-groups, and not work-items.
    pub(super) counts_groups: bool,
}

/// A size or an offset in one to three dimensions. The sides past `dimensions` are 1.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Extent {
    pub dimensions: usize,
    pub sides: [usize; 3],
}

impl Grid {
    /// Creates a grid of `global` work-items: a `usize`, `[usize; 2]` or `[usize; 3]`.
    ///
    /// ```
    /// let volume = clbind::Grid::new([64, 64, 32]);
    /// ```
    #[inline]
    pub fn new(global: impl Into<Self>) -> Self {
        global.into()
    }

    /// Creates a grid of `count` work-groups: a `usize`, `[usize; 2]` or `[usize; 3]`. Their size comes from [`local`](Self::local), or
    /// else from the kernel's `reqd_work_group_size`.
    ///
    /// ```
    /// let rows = 100;
    /// let one_group_for_each_row = clbind::Grid::groups(rows).local(64);
    /// ```
    #[inline]
    pub fn groups(count: impl Into<Self>) -> Self {
        Self {
            counts_groups: true,
            ..count.into()
        }
    }

    /// Sets the size of a work-group, in as many dimensions as the grid has. It must divide the
    /// global size, unless that is [rounded up](Self::round_up) or [counts work-groups](Self::groups).
    ///
    /// ```
    /// let four_groups = clbind::Grid::new(256).local(64);
    /// ```
    #[inline]
    pub fn local(mut self, local: impl Into<Self>) -> Self {
        self.local = Some(local.into().global);
        self
    }

    /// Sets the first work-item's `get_global_id`, in as many dimensions as the grid has.
    ///
    /// ```
    /// let inside_the_border = clbind::Grid::new([98, 98]).offset([1, 1]);
    /// ```
    #[inline]
    pub fn offset(mut self, offset: impl Into<Self>) -> Self {
        self.offset = Some(offset.into().global);
        self
    }

    /// Rounds the global size up to whole work-groups. The kernel must then ignore the extra
    /// work-items.
    ///
    /// ```
    /// let two_groups = clbind::Grid::new(100).local(64).round_up();
    /// ```
    #[inline]
    pub fn round_up(mut self) -> Self {
        self.round_up = true;
        self
    }

    #[inline]
    pub(super) fn of(dimensions: usize, sides: [usize; 3]) -> Self {
        Self {
            global: Extent { dimensions, sides },
            local: None,
            offset: None,
            round_up: false,
            counts_groups: false,
        }
    }
}

// `usize` must stay the only integer type that converts to a grid. With a second, the type of an integer literal that
// is passed as a grid could not be inferred.
impl From<usize> for Grid {
    #[inline]
    fn from(items: usize) -> Self {
        Self::of(1, [items, 1, 1])
    }
}

impl From<[usize; 2]> for Grid {
    #[inline]
    fn from([width, height]: [usize; 2]) -> Self {
        Self::of(2, [width, height, 1])
    }
}

impl From<[usize; 3]> for Grid {
    #[inline]
    fn from(sides: [usize; 3]) -> Self {
        Self::of(3, sides)
    }
}

impl fmt::Debug for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.sides[..self.dimensions] {
            [only] => write!(f, "{only}"),
            sides => write!(f, "{sides:?}"),
        }
    }
}
