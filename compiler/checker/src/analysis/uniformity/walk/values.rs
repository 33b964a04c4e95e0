//! Which expressions, loads and calls may give the work-items of a group different values.

use super::Walk;
use crate::ir::{
    Argument, BuiltinCall, BuiltinKind, Collective, ExpressionId, ExpressionKind, Group, ObjectId,
    Outcome, PureCall,
};
use clbind_model::Space;

impl Walk<'_> {
    /// Whether a call is a broadcast in this walk's group, whose work-items may name different sources.
    pub(super) fn is_varying_broadcast(&self, call: &BuiltinCall) -> bool {
        let mut ids = call.arguments.iter().skip(1);
        call.kind == BuiltinKind::Collective
            && Collective::named(&call.name) == Some(Collective::Broadcast)
            && Group::of_function(&call.name) == self.group
            && ids.any(|id| self.argument_varies(id))
    }

    /// Whether work-items may read different values at one place in an object.
    fn object_varies(&self, id: ObjectId) -> bool {
        match self.module.objects[id].space {
            Space::Constant => false,
            Space::Global => self.uses.is_written(id),
            Space::Local | Space::Private | Space::Generic => true,
        }
    }

    /// Whether work-items may read different values through one pointer, or from one image.
    pub(super) fn contents_vary(&self, id: ExpressionId) -> bool {
        let set = self.points_to.of_expression(self.module, id);
        set.may_be(|object| self.object_varies(object))
    }

    pub(super) fn varies(&self, root: ExpressionId) -> bool {
        let module = self.module;
        let mut varies = false;
        module.walk_expression(root, &mut |id| {
            varies |= match &module.expressions[id].kind {
                ExpressionKind::Variable(variable) => {
                    let object = module.variables[*variable].object;
                    self.frame.varying.contains(variable)
                        || object.is_some_and(|object| self.object_varies(object))
                }
                ExpressionKind::AddressOf(object) => self.object_varies(*object),
                ExpressionKind::Call(call) => self.result_varies(call),
                // These are functions of their operands, which the walk visits too.
                ExpressionKind::Integer(_)
                | ExpressionKind::Literal(_)
                | ExpressionKind::Zero
                | ExpressionKind::Sampler(_)
                | ExpressionKind::Fences(_)
                | ExpressionKind::Field(..)
                | ExpressionKind::Element(..)
                | ExpressionKind::Swizzle(..)
                | ExpressionKind::Vector(_)
                | ExpressionKind::Aggregate(_)
                | ExpressionKind::Unary(..)
                | ExpressionKind::Binary { .. }
                | ExpressionKind::Select { .. }
                | ExpressionKind::Convert(_)
                | ExpressionKind::Offset(_)
                | ExpressionKind::Retype(_)
                | ExpressionKind::ChangeSpace(_)
                | ExpressionKind::Difference(..)
                | ExpressionKind::Address(_)
                | ExpressionKind::Part(..)
                | ExpressionKind::Pack(_) => false,
            };
        });
        varies
    }

    /// Whether a built-in function may give the work-items different results for the same arguments.
    fn result_varies(&self, call: &PureCall) -> bool {
        let describes_sub_group = matches!(&*call.name, "get_sub_group_id" | "get_sub_group_size");
        call.depends_on_work_item && !(describes_sub_group && self.group == Group::SubGroup)
    }

    fn argument_varies(&self, argument: &Argument) -> bool {
        match argument {
            Argument::Value(value) => self.varies(*value),
            Argument::Pointer(access) => {
                self.varies(access.pointer) || !access.writes && self.contents_vary(access.pointer)
            }
        }
    }

    pub(super) fn builtin_varies(&self, call: &BuiltinCall) -> bool {
        match call.kind {
            BuiltinKind::Collective => {
                let is_same_for_all = matches!(
                    Collective::named(&call.name),
                    Some(
                        Collective::Broadcast
                            | Collective::Combine {
                                outcome: Outcome::Last,
                                ..
                            }
                    )
                );
                !is_same_for_all || Group::of_function(&call.name) < self.group
            }
            BuiltinKind::Memory | BuiltinKind::ImageRead => {
                call.arguments.iter().any(|it| self.argument_varies(it))
                    || call.image().is_some_and(|image| self.contents_vary(image))
            }
            BuiltinKind::Atomic
            | BuiltinKind::Barrier
            | BuiltinKind::Fence
            | BuiltinKind::ImageWrite
            | BuiltinKind::Print
            | BuiltinKind::Instrument
            | BuiltinKind::Assembly { .. } => true,
        }
    }
}
