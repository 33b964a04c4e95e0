//! Decides where the variables are kept that one region declares and another one uses.
//!
//! If such a variable is a cheap function of the ids and of uniform values, each region computes it again. That lets the
//! compiler see which accesses are consecutive. Any other one gets an array with an element for each work-item.

use super::is_cheap;
use crate::analysis::{Holder, PointsTo};
use crate::ir::{
    Block, Builder, ExpressionId, ExpressionKind, FunctionId, Module, Statement, StatementKind,
    Storage, VariableId, walk, walk_blocks_mut,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::mem::take;

/// The most operators and operands that a region may evaluate to compute one variable again.
const MAX_RECOMPUTED_SIZE: usize = 64;

pub(super) fn run(module: &mut Module, kernel: FunctionId, points_to: &PointsTo) {
    let mut survey = Survey::default();
    survey.group_block(module, &module.functions[kernel].body);
    let crossing = survey.crossing();
    let recomputed = survey.recomputable(module);

    // A later region may also reach a variable through a pointer, without mentioning it.
    let mut stored = BTreeSet::new();
    for &id in &crossing {
        if !recomputed.contains_key(&id) {
            stored.insert(id);
        }
        if module.variables[id].ty.pointer().is_some() {
            let targets = points_to.of_holder(Holder::Variable(id));
            let may_be_target = |it: &&VariableId| {
                let object = module.variables[**it].object;
                object.is_some_and(|object| targets.may_be(|target| target == object))
            };
            stored.extend(survey.addressed.iter().filter(may_be_target));
        }
    }
    for &id in &stored {
        module.variables[id].storage = Storage::PerWorkItem;
    }

    let mut region = 0;
    let mut body = take(&mut module.functions[kernel].body);
    let mut builder = module.builder();
    for_each_region(&mut body, &mut |block| {
        region += 1;
        let module = &*builder.module;
        let mut recomputation = Recomputation {
            module,
            survey: &survey,
            values: &recomputed,
            region,
            seen: FxHashSet::default(),
            order: Vec::new(),
        };
        walk(block, &mut |it| {
            module.for_each_mention(it, &mut |id| recomputation.add(id))
        });
        for variable in recomputation.order {
            let value = recomputed[&variable];
            builder.push(StatementKind::Declare { variable, value });
        }
        block.splice(..0, take(&mut builder.block));
        assign_in_place_of_declaring(&mut builder, block);
    });
    module.functions[kernel].body = body;
}

/// Visits the bodies of the `WorkItems` statements in the order of the text.
fn for_each_region(block: &mut Block, visit: &mut dyn FnMut(&mut Block)) {
    for statement in block {
        if let StatementKind::WorkItems { body, .. } = &mut statement.kind {
            visit(body);
        } else {
            statement
                .blocks_mut()
                .into_iter()
                .for_each(|inner| for_each_region(inner, visit));
        }
    }
}

/// A variable that a region declares. Regions are numbered from 1, in the order of the text.
struct Declaration {
    region: usize,
    /// The initial value, if a `Declare` statement gives it.
    value: Option<ExpressionId>,
    /// The last region that mentions the variable.
    last_region: usize,
    /// The outermost loop of the work-group that has that last region but not the declaration, by its position in
    /// [`Survey::loops`].
    last_loop: Option<usize>,
}

/// A loop that runs once for the work-group, with the number of regions ahead of its start and of its end.
struct GroupLoop {
    start: usize,
    end: usize,
}

#[derive(Default)]
struct Survey {
    /// The number of regions so far.
    region: usize,
    declarations: FxHashMap<VariableId, Declaration>,
    /// The keys of `declarations`, in the order of the text.
    order: Vec<VariableId>,
    /// The variables in `declarations` whose addresses are taken.
    addressed: Vec<VariableId>,
    assigned_in_regions: FxHashSet<VariableId>,
    /// For each variable that the work-group assigns to, the numbers of regions ahead of those assignments, in order.
    group_assignments: FxHashMap<VariableId, Vec<usize>>,
    loops: Vec<GroupLoop>,
    /// The positions in `loops` of the loops around the present statement, from the outermost on.
    open_loops: Vec<usize>,
}

impl Survey {
    fn group_block(&mut self, module: &Module, block: &[Statement]) {
        for statement in block {
            if let Some(variable) = module.assigned_variable(statement) {
                self.group_assignments
                    .entry(variable)
                    .or_default()
                    .push(self.region);
            }
            match &statement.kind {
                StatementKind::WorkItems { body, .. } => {
                    self.region += 1;
                    walk(body, &mut |inner| self.item_statement(module, inner));
                }
                StatementKind::Loop(repeated) => {
                    let position = self.loops.len();
                    self.loops.push(GroupLoop {
                        start: self.region,
                        end: self.region,
                    });
                    self.open_loops.push(position);
                    self.group_block(module, &repeated.body);
                    self.open_loops.pop();
                    self.loops[position].end = self.region;
                }
                _ => statement
                    .blocks()
                    .into_iter()
                    .for_each(|inner| self.group_block(module, inner)),
            }
        }
    }

    fn item_statement(&mut self, module: &Module, statement: &Statement) {
        self.assigned_in_regions
            .extend(module.assigned_variable(statement));
        module.for_each_mention(statement, &mut |variable| {
            if let Some(declaration) = self.declarations.get_mut(&variable) {
                let mut open_loops = self.open_loops.iter().copied();
                declaration.last_region = self.region;
                declaration.last_loop =
                    open_loops.find(|&it| self.loops[it].start >= declaration.region);
            }
        });
        if let Some(variable) = statement.declared_variable() {
            let declaration = Declaration {
                region: self.region,
                value: match statement.kind {
                    StatementKind::Declare { value, .. } => Some(value),
                    _ => None,
                },
                last_region: self.region,
                last_loop: None,
            };
            self.declarations.insert(variable, declaration);
            self.order.push(variable);
            if module.variables[variable].object.is_some() {
                self.addressed.push(variable);
            }
        }
    }

    /// The variables that another region mentions than the one that declares them.
    fn crossing(&self) -> Vec<VariableId> {
        let crosses =
            |id: &VariableId| self.declarations[id].last_region > self.declarations[id].region;
        self.order.iter().copied().filter(crosses).collect()
    }

    /// The variables that any region in which they are mentioned can compute again, with their initial values.
    fn recomputable(&self, module: &Module) -> FxHashMap<VariableId, ExpressionId> {
        let mut recipes = FxHashMap::<VariableId, Recipe>::default();
        let mut found = FxHashMap::default();
        for &id in &self.order {
            let declaration = &self.declarations[&id];
            let variable = &module.variables[id];
            let is_constant = variable.object.is_none()
                && !variable.is_volatile
                && !self.assigned_in_regions.contains(&id);
            let Some(value) = declaration.value.filter(|_| is_constant) else {
                continue;
            };
            if let Some(recipe) = self.recipe(module, value, &recipes)
                && recipe
                    .inputs
                    .iter()
                    .all(|&input| !self.changes_during(input, declaration))
            {
                recipes.insert(id, recipe);
                found.insert(id, value);
            }
        }
        found
    }

    /// Returns what it takes to compute a value again, or `None` if that is not cheap or not possible.
    fn recipe(
        &self,
        module: &Module,
        value: ExpressionId,
        recipes: &FxHashMap<VariableId, Recipe>,
    ) -> Option<Recipe> {
        let mut recipe = Recipe::default();
        let mut is_possible = true;
        module.walk_expression(value, &mut |id| {
            let expression = &module.expressions[id];
            recipe.size += 1;
            is_possible &= is_cheap(module, expression);
            let ExpressionKind::Variable(variable) = expression.kind else {
                return;
            };
            if let Some(part) = recipes.get(&variable) {
                recipe.size += part.size;
                recipe.inputs.extend(&part.inputs);
            } else {
                is_possible &= !self.declarations.contains_key(&variable)
                    && !self.assigned_in_regions.contains(&variable);
                recipe.inputs.insert(variable);
            }
        });
        (is_possible && recipe.size <= MAX_RECOMPUTED_SIZE).then_some(recipe)
    }

    /// Whether the work-group may assign to `input` between a declaration and a use of the declared variable.
    fn changes_during(&self, input: VariableId, declaration: &Declaration) -> bool {
        let end = match declaration.last_loop {
            // An assignment after the loop's last region comes before the use in the next iteration.
            Some(position) => self.loops[position].end + 1,
            None => declaration.last_region,
        };
        let times = self
            .group_assignments
            .get(&input)
            .map_or(&[][..], Vec::as_slice);
        let later = &times[times.partition_point(|&time| time < declaration.region)..];
        later.first().is_some_and(|&time| time < end)
    }
}

/// What it takes to compute a variable again, with all the variables that it is computed from.
#[derive(Default)]
struct Recipe {
    size: usize,
    /// The variables of the whole work-group that are read.
    inputs: BTreeSet<VariableId>,
}

/// Finds the variables that a region must compute again.
struct Recomputation<'a> {
    module: &'a Module,
    survey: &'a Survey,
    /// The initial values of the variables that can be computed again.
    values: &'a FxHashMap<VariableId, ExpressionId>,
    region: usize,
    seen: FxHashSet<VariableId>,
    /// The variables so far. Each comes after those that it is computed from.
    order: Vec<VariableId>,
}

impl Recomputation<'_> {
    fn add(&mut self, id: VariableId) {
        let Some(&value) = self.values.get(&id) else {
            return;
        };
        if self.survey.declarations[&id].region != self.region && self.seen.insert(id) {
            let module = self.module;
            module.for_each_variable_in(value, &mut |operand| self.add(operand));
            self.order.push(id);
        }
    }
}

/// Replaces each declaration of a variable that is now an element of an array with an assignment to it.
fn assign_in_place_of_declaring(builder: &mut Builder<'_>, region: &mut Block) {
    walk_blocks_mut(region, &mut |block| {
        *block = builder.nested(|builder| {
            for statement in take(block) {
                builder.span = statement.span;
                add_without_declaring(builder, statement);
            }
        });
    });
}

fn add_without_declaring(builder: &mut Builder<'_>, mut statement: Statement) {
    let declared = statement.declared_variable();
    let Some(stored) =
        declared.filter(|&id| builder.module.variables[id].storage == Storage::PerWorkItem)
    else {
        return builder.block.push(statement);
    };
    let target = builder.variable(stored);
    if let StatementKind::Declare { value, .. } = statement.kind {
        return builder.assign(target, value);
    }
    let temporary = builder.temporary(builder.type_of(target));
    if let Some(result) = statement.declared_variable_mut() {
        *result = temporary;
    }
    builder.block.push(statement);
    let value = builder.variable(temporary);
    builder.assign(target, value);
}
