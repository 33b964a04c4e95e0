//! The grid of one launch.

use crate::prove::Judge;
use crate::symbolic::{Dimension, Sharing, TermId};

pub(super) struct Grid(pub Vec<Axis>);

/// One dimension of a grid, with the terms of the ids that the kernel asks for in it.
pub(super) struct Axis {
    pub global_id: Option<TermId>,
    pub group_id: Option<TermId>,
    pub local_id: Option<TermId>,
    pub global_size: i128,
    pub offset: i128,
    /// The local size, unless the driver chooses it.
    pub local_size: Option<i128>,
}

impl Grid {
    /// Returns the grid, unless it is empty.
    pub(super) fn of(judge: &mut Judge<'_>, sharing: &Sharing) -> Option<Self> {
        let axis = |dimension: &Dimension| {
            let [global_size, offset, least, most] =
                dimension.sizes.map(|it| judge.prover.form(it)?.value());
            Some(Axis {
                global_id: dimension.global_id,
                group_id: dimension.group_id,
                local_id: dimension.local_id,
                global_size: global_size.filter(|&it| it > 0)?,
                offset: offset?,
                local_size: least.filter(|&it| it > 0 && least == most),
            })
        };
        sharing
            .grid
            .iter()
            .map(axis)
            .collect::<Option<_>>()
            .map(Self)
    }

    pub(super) fn has_local_size(&self) -> bool {
        self.0.iter().all(|it| it.local_size.is_some())
    }

    pub(super) fn has_one_group(&self) -> bool {
        self.0
            .iter()
            .all(|it| it.local_size == Some(it.global_size))
    }
}
