//! What a kernel does to each object, and the uses that are refused.

use super::PointsTo;
use crate::ir::{
    BuiltinCall, BuiltinKind, ExpressionId, ExpressionKind, Module, ObjectId, ObjectKind,
    Statement, StatementKind, Storage,
};
use crate::refusal::{
    Result, refuse, refuse_change_of_space, refuse_private_alignment, refuse_unknown,
};
use clbind_model::checks::{Channels, MAX_PRIVATE_ALIGNMENT, Use};
use clbind_model::{Space, Span};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Uses {
    uses: FxHashMap<ObjectId, Use>,
    read: FxHashSet<ObjectId>,
    /// The greatest alignment that an access to each object needs.
    alignments: FxHashMap<ObjectId, u64>,
}

impl Uses {
    /// # Errors
    /// A use that is not safe, such as a write to a constant.
    pub fn of(module: &Module, points_to: &PointsTo) -> Result<Self> {
        let mut uses = Self::default();
        let mut statements = Vec::new();
        module.for_each_statement(&mut |statement| statements.push(statement));
        for statement in statements {
            uses.add(module, points_to, statement)?;
        }
        check_changes_of_space(module, points_to)?;
        for (id, object) in module.objects.iter() {
            if let ObjectKind::Variable(variable) = object.kind
                && object.space == Space::Private
                && uses.alignment(id) > MAX_PRIVATE_ALIGNMENT
            {
                return refuse_private_alignment(module.variables[variable].span);
            }
        }
        Ok(uses)
    }

    pub fn is_written(&self, object: ObjectId) -> bool {
        self.uses
            .get(&object)
            .is_some_and(|it| it.written.is_some())
    }

    pub fn is_read(&self, object: ObjectId) -> bool {
        self.read.contains(&object)
    }

    pub fn alignment(&self, object: ObjectId) -> u64 {
        self.alignments.get(&object).copied().unwrap_or(1)
    }

    /// What may happen to each of the kernel's parameters.
    pub fn of_parameters(&self, module: &Module) -> Vec<Use> {
        let mut uses = vec![Use::default(); module.entry.parameter_count];
        for (&id, used) in &self.uses {
            if let ObjectKind::Argument(position) = module.objects[id].kind {
                uses[position] = used.clone();
            }
        }
        for memory in module.memory_arguments() {
            if let ObjectKind::Argument(position) = module.objects[memory.object].kind {
                uses[position].is_read = self.is_read(memory.object);
                uses[position].offset_alignment =
                    Some(if memory.has_offset { memory.align } else { 0 });
            }
        }
        uses
    }

    fn add(&mut self, module: &Module, points_to: &PointsTo, statement: &Statement) -> Result<()> {
        let span = statement.span;
        let objects_of = |id: ExpressionId| {
            let set = points_to.of_expression(module, id);
            if set.has_unknown {
                refuse_unknown(span)
            } else {
                Ok(set.objects)
            }
        };
        for access in statement.accesses() {
            for object in objects_of(access.pointer)? {
                let alignment = self.alignments.entry(object).or_insert(1);
                *alignment = access.align.max(*alignment);
                if statement.reads_through(access) {
                    self.read.insert(object);
                }
                if access.writes {
                    self.add_write(module, object, span)?;
                }
            }
        }
        let StatementKind::Builtin(call) = &statement.kind else {
            return Ok(());
        };
        if let (BuiltinKind::Atomic, Some(access)) = (call.kind, statement.accesses().first()) {
            let objects = objects_of(access.pointer)?;
            if objects
                .iter()
                .any(|&id| module.objects[id].space == Space::Private)
            {
                let message = "this atomic function may be given private memory";
                return refuse(span, message, "use plain operators there");
            }
        }
        if let Some(image) = call.image() {
            for object in objects_of(image)? {
                self.add_channels(object, call);
                if call.kind == BuiltinKind::ImageWrite {
                    self.add_write(module, object, span)?;
                }
            }
        }
        Ok(())
    }

    fn add_write(&mut self, module: &Module, id: ObjectId, span: Span) -> Result<()> {
        let object = &module.objects[id];
        let is_static = matches!(object.kind, ObjectKind::Variable(variable)
            if matches!(module.variables[variable].storage, Storage::Static { .. }));
        if object.space == Space::Constant || is_static {
            let message = format!("this may write `{}`, which is constant", object.name);
            return refuse(span, message, "write to a `global` buffer");
        }
        self.uses.entry(id).or_default().written.get_or_insert(span);
        Ok(())
    }

    /// Notes what a function such as `read_imagef` takes an image's channels to be.
    fn add_channels(&mut self, image: ObjectId, call: &BuiltinCall) {
        let channels = match call.name.rsplit("image").next() {
            Some("i") => Channels::Signed,
            Some("ui") => Channels::Unsigned,
            _ => Channels::Float,
        };
        let known = &mut self.uses.entry(image).or_default().channels;
        if known.iter().all(|(other, _)| *other != channels) {
            known.push((channels, call.name.to_string()));
        }
    }
}

/// A generic pointer may be converted to a named address space only if all of its objects are there.
fn check_changes_of_space(module: &Module, points_to: &PointsTo) -> Result<()> {
    for (_, expression) in module.expressions.iter() {
        if let ExpressionKind::ChangeSpace(operand) = expression.kind
            && let Some(to) = expression.ty.pointer().map(|pointer| pointer.space)
            && to != Space::Generic
            && points_to
                .of_expression(module, operand)
                .may_be(|id| module.objects[id].space != to)
        {
            return refuse_change_of_space(expression.span, to);
        }
    }
    Ok(())
}
