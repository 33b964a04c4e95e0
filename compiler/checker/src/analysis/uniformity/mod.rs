//! Whether the work-items of a work-group or a sub-group reach each barrier together. Collective functions and copies
//! count as barriers here.
//!
//! Where the rules of `walk` cannot tell, this analysis finds the tests on which that depends. A launch may prove them
//! uniform from its numbers. Otherwise the work-items settle it on the device.

mod mistakes;
mod walk;

use super::{Bounds, Calls, LastUses, PointsTo, Uses};
use crate::ir::{Bound, ExpressionId, FunctionId, Group, Module, VariableId};
use crate::refusal::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use walk::{Findings, Jump, Setting};

/// The most work that all walks may take together, counted in statements and in variables that are copied.
const MAX_STEPS: usize = 5_000_000;

/// How far work-items may be out of step at the barriers, from the best case to the worst.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Divergence {
    /// All work-items reach each barrier together.
    #[default]
    None,
    /// A work-item misses a barrier only if it has returned from the kernel.
    AfterReturns,
    /// A work-item may pass one barrier by and then reach another.
    Any,
}

#[derive(Default)]
pub struct Uniformity {
    pub divergence: Divergence,
    /// What would rule out all divergence, unless there is none or the analysis has given up.
    pub premises: Option<Premises>,
}

/// The tests that would keep all work-items in step if they were uniform, with what would follow from that.
#[derive(Default)]
pub struct Premises {
    /// The tests of `if` and `switch` statements, each with the group in which it must have one value.
    pub tests: FxHashMap<ExpressionId, Group>,
    /// The variables that may differ inside a group even so.
    varying: FxHashSet<(VariableId, Group)>,
}

impl Premises {
    /// The largest group in which a variable always has one value, if the tests are uniform.
    pub fn group_of(&self, module: &Module, id: VariableId) -> Option<Group> {
        let mut groups = Group::BOTH.into_iter();
        let is_followed = module.variables[id].object.is_none();
        groups.find(|&group| is_followed && !self.varying.contains(&(id, group)))
    }
}

impl Uniformity {
    /// Analyses a module. If the work-items stay in step only without the loops' exits after a fault, the loops that
    /// they run together lose that exit in `bounds`.
    ///
    /// # Errors
    /// A barrier that the source shows to be reached by only some work-items.
    pub fn of(
        module: &Module,
        calls: &Calls,
        points_to: &PointsTo,
        uses: &Uses,
        bounds: &mut Bounds,
    ) -> Result<Self> {
        let kernel = module.checked_kernel().map(|kernel| kernel.function);
        let Some(kernel) = kernel.filter(|&id| calls.function_synchronizes(id)) else {
            return Ok(Self::default());
        };
        let mut search = Search {
            setting: Setting {
                module,
                calls,
                points_to,
                uses,
                last_uses: &LastUses::of(module),
            },
            kernel,
            steps_left: MAX_STEPS,
            tests: FxHashMap::default(),
        };
        if search.walk(bounds).is_some_and(|it| it.is_in_step()) {
            return Ok(Self::default());
        }
        let Some((uniformity, findings)) = search.find_premises()? else {
            return Ok(Self {
                divergence: Divergence::Any,
                premises: None,
            });
        };
        // A loop that a work-item leaves after a fault is no longer run by all work-items together.
        for (label, bound) in bounds.iter_mut() {
            if findings.uniform_loops.contains(label) {
                *bound = Bound::SideEffect;
            }
        }
        Ok(uniformity)
    }
}

struct Search<'a> {
    setting: Setting<'a>,
    kernel: FunctionId,
    steps_left: usize,
    /// The tests that are taken to be uniform.
    tests: FxHashMap<ExpressionId, Group>,
}

impl Search<'_> {
    /// Walks the kernel for both kinds of group, unless that takes too long.
    fn walk(&mut self, bounds: &Bounds) -> Option<Findings> {
        walk::walk_kernel(
            self.setting,
            self.kernel,
            bounds,
            &self.tests,
            &mut self.steps_left,
        )
    }

    /// Takes more and more tests to be uniform, until the work-items stay in step. Returns the result with the findings
    /// of the last walk, unless that takes too long.
    fn find_premises(&mut self) -> Result<Option<(Uniformity, Findings)>> {
        let mut divergence = Divergence::None;
        let mut has_premises = true;
        loop {
            let Some(mut findings) = self.walk(&Bounds::default()) else {
                return Ok(None);
            };
            mistakes::refuse_evident(self.setting.module, &findings.partings)?;
            if findings.has_varying_broadcast {
                has_premises = false;
                divergence = divergence.max(Divergence::AfterReturns);
            }
            for parting in &findings.partings {
                divergence = divergence.max(match parting.cause.jump {
                    Jump::ReturnFromKernel => Divergence::AfterReturns,
                    Jump::Branch | Jump::Other => Divergence::Any,
                });
                let Some(test) = parting.cause.test else {
                    return Ok(None);
                };
                let group = self.tests.entry(test).or_insert(parting.group);
                *group = parting.group.max(*group);
            }
            if findings.partings.is_empty() {
                let premises = Premises {
                    tests: std::mem::take(&mut self.tests),
                    varying: std::mem::take(&mut findings.varying),
                };
                let uniformity = Uniformity {
                    divergence,
                    premises: (has_premises && divergence != Divergence::None).then_some(premises),
                };
                return Ok(Some((uniformity, findings)));
            }
        }
    }
}
