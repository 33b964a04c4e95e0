//! Functions and their variables.

use super::Lowerer;
use super::jump::Jumps;
use super::order::{addressed_variables, named_variable};
use super::types::is_volatile;
use crate::ir::{
    self, Contraction, LabelId, Numeric, StatementKind, Storage, Variable, VariableId,
};
use crate::refusal::{Result, refuse, refuse_private_alignment};
use clbind_model::checks::MAX_PRIVATE_ALIGNMENT;
use clbind_model::{ImageKind, Space, Span, Type};
use clbind_syntax::tree::{self, Attribute, Item, Tree};
use rustc_hash::{FxHashMap, FxHashSet};

/// The attributes that only promise or advise, and so can be left out.
const DROPPED_ATTRIBUTES: &str = "always_inline noinline flatten hot cold overloadable unused used \
    const pure nothrow noreturn nonnull convergent noduplicate nodebug deprecated visibility \
    warn_unused_result maybe_unused vec_type_hint work_group_size_hint nosvm \
    amdgpu_flat_work_group_size amdgpu_waves_per_eu amdgpu_num_sgpr amdgpu_num_vgpr";

/// The attribute by which a kernel demands a local size.
pub(super) const REQUIRED_SIZE: &str = "reqd_work_group_size";
/// The attribute by which a kernel demands a size of sub-groups.
pub(super) const REQUIRED_SUB_GROUP_SIZE: &str = "intel_reqd_sub_group_size";
/// The other attributes by which a vendor lets a kernel choose its sub-groups. A GPU's driver gets them as they are.
pub(super) const VENDOR_ATTRIBUTES: [&str; 3] = [
    "qcom_reqd_sub_group_size",
    "qcom_wave_pair_mode",
    "reqd_sub_group_size",
];

/// What lowering knows of the function that it is in.
#[derive(Default)]
pub(super) struct Context {
    /// The result type, unless that is `void`.
    pub result: Option<ir::Type>,
    /// The variables whose address the function takes.
    pub addressed: FxHashSet<tree::VariableId>,
    pub break_label: Option<LabelId>,
    pub continue_label: Option<LabelId>,
    pub jumps: Jumps,
    /// The declarations that lowering adds at the start of the function.
    pub prologue: ir::Block,
}

/// Whether a parameter of this type gets an extra `uint` parameter after it, which holds a sampler's flags or the width
/// of an `image1d_buffer_t`.
pub(super) fn has_companion(ty: &Type) -> bool {
    matches!(ty, Type::Sampler | Type::Image(ImageKind::Image1dBuffer))
}

/// The setting of a pragma, if it is `FP_CONTRACT`.
pub(super) fn contraction_of(pragma: &str) -> Option<Contraction> {
    let (_, setting) = pragma.split_once("FP_CONTRACT")?;
    Some(match setting.trim() {
        "ON" => Contraction::On,
        "OFF" => Contraction::Off,
        _ => Contraction::Default,
    })
}

/// The setting of `FP_CONTRACT` at each function. There is none if the source never has that pragma.
fn contractions(tree: &Tree) -> FxHashMap<tree::FunctionId, Contraction> {
    let mut present = None;
    let mut found = FxHashMap::default();
    for item in &tree.items {
        match item {
            Item::Pragma(pragma) => present = contraction_of(pragma).or(present),
            Item::Function(id) => {
                found.insert(*id, present.unwrap_or(Contraction::On));
            }
            _ => {}
        }
    }
    if present.is_none() {
        found.clear();
    }
    found
}

pub(super) fn refuse_unknown_attributes(attributes: &[Attribute]) -> Result<()> {
    let is_known = |name: &str| {
        [REQUIRED_SIZE, REQUIRED_SUB_GROUP_SIZE].contains(&name)
            || VENDOR_ATTRIBUTES.contains(&name)
            || DROPPED_ATTRIBUTES.split(' ').any(|it| it == name)
    };
    match attributes.iter().find(|it| !is_known(&it.name)) {
        Some(Attribute { name, span, .. }) => refuse(
            *span,
            format!("clbind does not know what the attribute `{name}` does"),
            "remove it",
        ),
        None => Ok(()),
    }
}

impl Lowerer<'_> {
    /// Lowers the functions `ids`, of which each comes after those that it calls. The `roots` are among them.
    pub(super) fn functions(
        &mut self,
        ids: &[tree::FunctionId],
        roots: &[tree::FunctionId],
    ) -> Result<()> {
        let contractions = contractions(self.tree);
        for &id in ids {
            let function = self.function(self.tree.function(id), contractions.get(&id).copied())?;
            let lowered = self.ir.module.functions.add(function);
            self.functions.insert(id, lowered);
        }
        self.empty_uncalled_functions(roots);
        Ok(())
    }

    /// Empties the functions that are never called, because they are named only in an operand that is not evaluated,
    /// such as that of `sizeof`. Their checks could never be proved, since no path leads to them.
    fn empty_uncalled_functions(&mut self, roots: &[tree::FunctionId]) {
        let mut called = FxHashSet::from_iter(roots.iter().map(|root| self.functions[root]));
        for id in self.ir.module.functions.ids().rev() {
            let function = &mut self.ir.module.functions[id];
            if !called.contains(&id) {
                function.body.clear();
                function.result = ir::Type::Void;
            }
            ir::walk(&function.body, &mut |statement| {
                if let StatementKind::Call { function, .. } = statement.kind {
                    called.insert(function);
                }
            });
        }
    }

    fn function(
        &mut self,
        function: &tree::Function,
        contraction: Option<Contraction>,
    ) -> Result<ir::Function> {
        refuse_unknown_attributes(&function.attributes)?;
        let result = self.ty(&function.returns, function.span)?;
        self.function = Context {
            result: Some(result).filter(|&ty| ty != ir::Type::Void),
            addressed: addressed_variables(self.tree, function),
            ..Context::default()
        };
        self.note_uneven_unions(function)?;
        self.prepare_jumps(function)?;
        let statements = function.body.as_deref().unwrap_or_default();
        let (mut body, parameters) = self.in_block(|this| {
            let parameters = this.parameters(function)?;
            this.statements(statements)?;
            let last = this.ir.block.last().map(|statement| &statement.kind);
            if result != ir::Type::Void && !matches!(last, Some(StatementKind::Return(_))) {
                this.return_statement(None)?;
            }
            Ok(parameters)
        })?;
        body.splice(..0, std::mem::take(&mut self.function.prologue));
        Ok(ir::Function {
            name: function.name.clone(),
            span: function.span,
            parameters,
            result,
            body,
            contraction,
            is_stand_in: statements.is_empty(),
        })
    }

    /// Counts each variable as addressed in which a field is chosen from a union that not all of its fields fill.
    fn note_uneven_unions(&mut self, function: &tree::Function) -> Result<()> {
        let tree = self.tree;
        for expression in tree.expressions_of(function) {
            if let tree::ExpressionKind::Member(whole, _) = expression.kind
                && tree.members(&tree[whole].ty).is_some_and(|it| it.is_union)
            {
                let ty = self.type_of(whole)?;
                let variable = named_variable(tree, whole);
                let uneven = variable.filter(|_| self.ir.module.has_padding(ty));
                self.function.addressed.extend(uneven);
            }
        }
        Ok(())
    }

    /// Makes a variable that is zero at the start of the function, and lasts to its end.
    pub(super) fn function_variable(&mut self, name: &str, ty: ir::Type) -> VariableId {
        let variable = self.ir.temporary(ty);
        self.ir.module.variables[variable].name = Some(name.into());
        let value = self.ir.zero(ty);
        let declaration = self
            .ir
            .statement(StatementKind::Declare { variable, value });
        self.function.prologue.push(declaration);
        variable
    }

    fn parameters(&mut self, function: &tree::Function) -> Result<Vec<VariableId>> {
        let mut parameters = Vec::new();
        for &id in &function.parameters {
            let declared = self.tree.variable(id);
            refuse_unknown_attributes(&declared.attributes)?;
            self.ir.span = declared.span;
            let variable = self.variable(id, declared.span)?;
            if self.function.addressed.contains(&id) || is_volatile(&declared.ty) {
                // A parameter cannot be given an alignment, so it is copied into a variable.
                let ty = self.ty(&declared.ty, declared.span)?;
                let given = self.ir.temporary(ty);
                let value = self.ir.variable(given);
                let value = self.as_held_by(id, value);
                self.ir.push(StatementKind::Declare { variable, value });
                parameters.push(given);
            } else {
                parameters.push(variable);
            }
            if has_companion(&declared.ty) {
                let companion = self.ir.temporary(Numeric::UINT.into());
                self.companions.insert(id, companion);
                parameters.push(companion);
            }
        }
        Ok(parameters)
    }

    /// The IR's variable for one of the tree's, which is made at its first mention, at `span`.
    pub(super) fn variable(&mut self, id: tree::VariableId, span: Span) -> Result<VariableId> {
        if let Some(&known) = self.variables.get(&id) {
            return Ok(known);
        }
        let declared = self.tree.variable(id);
        let is_automatic = matches!(
            declared.storage,
            tree::Storage::Parameter | tree::Storage::Automatic
        );
        let storage = match declared.ty.qualifiers.space {
            Some(Space::Private) if is_automatic => Storage::Private,
            Some(Space::Local) if is_automatic => Storage::Local,
            _ => self.static_storage(declared, span)?,
        };
        if storage == Storage::Private && declared.ty.align > Some(MAX_PRIVATE_ALIGNMENT) {
            return refuse_private_alignment(declared.span);
        }
        let ty = match self.is_stored_pointer(id) {
            true => self.stored_type(&declared.ty, declared.span)?,
            false => self.ty(&declared.ty, declared.span)?,
        };
        let natural_align = self.ir.module.align_of(ty);
        let variable = self.ir.module.variables.add(Variable {
            name: Some(declared.name.clone()),
            span: declared.span,
            ty,
            storage,
            is_volatile: is_volatile(&declared.ty),
            align: natural_align.max(declared.ty.align.unwrap_or(1)),
            object: None,
            lacks_initializer: declared.storage == tree::Storage::Automatic
                && declared.initializer.is_none(),
        });
        self.variables.insert(id, variable);
        Ok(variable)
    }
}
