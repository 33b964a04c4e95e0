//! Types and declarations.

use super::Emitter;
use crate::ir::{Access, Type, VariableId};
use clbind_model::Space;

/// The keyword of an address space with a space after it. The generic one has none.
pub(super) fn space_keyword(space: Space) -> &'static str {
    match space {
        Space::Global => "global ",
        Space::Constant => "constant ",
        Space::Local => "local ",
        Space::Private => "private ",
        Space::Generic => "",
    }
}

impl Emitter<'_> {
    /// The name of a type. For an array, it is that of the innermost element.
    pub(super) fn type_name(&mut self, ty: Type) -> String {
        match ty {
            Type::Void => "void".to_owned(),
            Type::Numeric(numeric) => numeric.to_string(),
            Type::Pointer(pointer) => self.helpers.pointer_type(pointer),
            Type::Array(id) => self.type_name(self.module.arrays[id].element),
            Type::Record(id) => self.module.records[id].name.clone(),
            Type::Image(kind, Some(access)) => format!("{} {}", access.name(), kind.name()),
            Type::Image(kind, None) => kind.name().to_owned(),
            Type::Sampler => "sampler_t".to_owned(),
            Type::Opaque(name, _) => name.to_owned(),
        }
    }

    /// The declaration of a name with a type, and with no qualifier.
    pub(super) fn declare(&mut self, mut ty: Type, name: &str) -> String {
        let mut text = format!("{} {name}", self.type_name(ty));
        while let Type::Array(id) = ty {
            let array = &self.module.arrays[id];
            text += &format!("[{}]", array.length);
            ty = array.element;
        }
        text
    }

    /// The declaration of a variable with its qualifier and its alignment, and without its address space.
    pub(super) fn declare_variable(&mut self, id: VariableId) -> String {
        self.declare_variable_as(id, &self.variable_name(id))
    }

    /// The declaration of something that has another name, but a variable's type, qualifier and alignment.
    pub(super) fn declare_variable_as(&mut self, id: VariableId, name: &str) -> String {
        self.declare_with_type(id, self.module.variables[id].ty, name)
    }

    fn declare_with_type(&mut self, id: VariableId, ty: Type, name: &str) -> String {
        let variable = &self.module.variables[id];
        let volatile = if variable.is_volatile {
            "volatile "
        } else {
            ""
        };
        let mut text = volatile.to_owned() + &self.declare(ty, name);
        if variable.align > self.module.align_of(variable.ty) {
            text += &format!(" __attribute__((aligned({})))", variable.align);
        }
        text
    }

    /// The declaration of a variable that only pointers reach, with an array's rows laid end to end. Oclgrind would report
    /// each index that is past the first row.
    pub(super) fn declare_flattened(&mut self, id: VariableId) -> String {
        let ty = self.module.variables[id].ty;
        let element = self.module.innermost_element(ty);
        let mut name = self.variable_name(id);
        if element != ty {
            let count = self.module.size_of(ty) / self.module.size_of(element).max(1);
            name += &format!("[{count}]");
        }
        self.declare_with_type(id, element, &name)
    }

    /// The name of the type through which an access reads or writes.
    pub(super) fn accessed_type(&mut self, access: &Access) -> String {
        let plain = self.type_name(access.ty);
        let mut name = super::identifier(&plain);
        let mut attributes = Vec::new();
        if access.may_alias {
            name += "_aliasing";
            attributes.push("may_alias".to_owned());
        }
        if access.align < self.module.align_of(access.ty) {
            name += &format!("_aligned_{}", access.align);
            attributes.push(format!("aligned({})", access.align));
        }
        if attributes.is_empty() {
            return plain;
        }
        let words = [("$TYPE", &*plain), ("$ATTRIBUTES", &attributes.join(", "))];
        self.helpers.define("accessed_type", &name, &words)
    }
}
