//! This module checks what C and OpenCL C forbid in a declaration, though the grammar allows it.
//!
//! What every compiler refuses is an error. What only some accept gets a [probe](crate::probe),
//! which is a snippet that asks the device's compiler whether it accepts the construct.

use super::Parser;
use super::attribute::Attributes;
use super::specifiers::Specifiers;
use crate::lex::{Token, symbol};
use crate::tree::{Function, Storage, VariableId};
use clbind_model::{Access, Length, Qualified, Qualifiers, Space, Span, Type, USE_VERSION_2};

impl Parser<'_> {
    /// Adds the qualifier `more`, which the keyword at `at` spells, to `all`, and reports a
    /// conflict between them.
    pub(super) fn add_qualifier(&mut self, all: &mut Qualifiers, more: Qualifiers, at: Token) {
        if let Some((one, other)) = all.space.zip(more.space).filter(|(a, b)| a != b) {
            let message = format!(
                "a type cannot be both `{}` and `{}`",
                one.name(),
                other.name()
            );
            self.checker.reject(at, message, "keep one address space");
        }
        if let Some((one, other)) = all.access.zip(more.access).filter(|(a, b)| a != b) {
            let message = format!(
                "an image cannot be both `{}` and `{}`",
                one.name(),
                other.name()
            );
            self.checker.reject(at, message, "keep one of the two");
        }
        if more.space == Some(Space::Generic) {
            let message = "the address space `generic` is not in OpenCL C 1.2";
            let help = format!("name another one, or {USE_VERSION_2}");
            self.checker
                .probe("typedef generic int *@;", at, message, &help);
        }
        all.add(more);
    }

    /// Checks that qualifiers suit the type that they are put on.
    pub(super) fn check_qualifiers(&mut self, ty: &Type, qualifiers: Qualifiers, at: Token) {
        if is_unknown(ty) {
            return;
        }
        if qualifiers.is_restrict && !matches!(ty.element(), Type::Pointer(_)) {
            let message = "only a pointer can be `restrict`";
            self.checker
                .reject(at, message, "put it after the `*`, or remove it");
        }
        match (qualifiers.access, ty) {
            (Some(Access::ReadWrite), Type::Image(_)) => {
                let message = "`read_write` images are not in OpenCL C 1.2";
                let help = format!("take one image to read and one to write, or {USE_VERSION_2}");
                self.checker
                    .probe("void @(read_write image2d_t image);", at, message, &help);
            }
            (None, _) | (_, Type::Image(_)) => {}
            (_, Type::Opaque(name)) if name.starts_with("image") => {}
            (Some(access), _) => {
                let message = format!("only an image can be `{}`", access.name());
                let text = "void @(read_only global int *items);";
                self.checker
                    .probe(text, at, &message, "remove it, or write `const`");
            }
        }
    }

    /// Checks the type `inner` that a pointer, an array or a function type is derived from. `sign`
    /// is the declarator's `*`, `[` or `(`.
    pub(super) fn check_derived_type(&mut self, inner: &Qualified, sign: Token) {
        let is_handle = matches!(inner.bare, Type::Image(_) | Type::Sampler);
        let (message, help) = match (sign.symbol, &inner.bare) {
            (symbol::STAR, Type::Function(..)) if !self.input.enables_unknown_extension => (
                "OpenCL C has no pointers to functions",
                "call the function by its name",
            ),
            _ if is_handle => (
                "an image or a sampler cannot be pointed to, returned or put in an array",
                "pass each as a parameter of its own",
            ),
            (symbol::OPEN_PAREN, Type::Array(..) | Type::Function(..)) => (
                "a function cannot return an array or a function",
                "return a struct",
            ),
            (symbol::OPEN_BRACKET, Type::Void | Type::Function(..)) => (
                "an array cannot hold `void` or functions",
                "give its elements another type",
            ),
            (symbol::OPEN_BRACKET, Type::Array(_, Length::Unstated)) => (
                "only an array's first length may be left out",
                "write the inner lengths",
            ),
            (symbol::OPEN_BRACKET, _) => return self.checker.require_complete(inner, sign),
            _ => return,
        };
        self.checker.reject(sign, message, help);
    }

    /// Adds a probe for a compound or vector literal in a function, if its type has an address
    /// space. A probe is a snippet that the device's compiler must accept, or else the source has
    /// an error.
    pub(super) fn probe_space_of_literal(&mut self, ty: &Qualified, span: Span) {
        if let Some(space) = ty.qualifiers.space.filter(|_| self.scope_depth > 0) {
            let body = format!("({} int){{0}};", space.name());
            let message = "a literal in a function cannot have an address space";
            self.checker
                .probe_body(&body, span, message, "remove the address space");
        }
    }

    /// Reports the attributes that do not suit a variable, a field or a typedef of this type.
    pub(super) fn check_attributes(&mut self, attributes: &Attributes, ty: &Qualified) {
        if is_unknown(ty) {
            return;
        }
        let mut others = attributes.others.iter();
        if let Some(attribute) = others.find(|it| is_for_kernels(&it.name)) {
            let message = format!("only a kernel can have `{}`", attribute.name);
            self.checker
                .reject(attribute.span, message, "move the attribute to the kernel");
        }
        let element = ty.element();
        if let Some(word) = attributes.alignas_word
            && matches!(element, Type::Scalar(_) | Type::Vector(..))
            && let Some((_, natural)) = self.checker.tree.size_and_align(ty)
            && attributes.aligned.is_some_and(|asked| asked < natural)
        {
            let message = format!("`_Alignas` cannot lower this type's alignment of {natural}");
            self.checker.reject(word, message, "remove it, or raise it");
        }
    }

    /// Reports `inline` or `kernel` in the declaration of something that is not a function.
    pub(super) fn forbid_function_words(&mut self, specifiers: &Specifiers) {
        if let Some(word) = specifiers.function_word {
            let message = format!("only a function can be `{}`", self.text(word));
            self.checker.reject(word, message, "remove it");
        }
    }

    /// Reports a storage class or a function specifier in a parameter, a field or a cast. `noun`
    /// names the place for the message, such as "a parameter".
    pub(super) fn forbid_storage_words(&mut self, specifiers: &Specifiers, noun: &str) {
        self.forbid_function_words(specifiers);
        if let Some(word) = specifiers.storage_word {
            let message = format!("{noun} cannot be `{}`", self.text(word));
            self.checker.reject(word, message, "remove it");
        }
    }

    /// Checks that a parameter may have the type `ty`, in which an array has already decayed to a
    /// pointer.
    pub(super) fn check_parameter(&mut self, name: Token, ty: &Qualified) {
        self.checker.probe_half(ty, name);
        if ty.bare == Type::Void {
            let help = "give it a type, or write `(void)` alone for no parameters";
            self.checker
                .reject(name, "a parameter cannot be `void`", help);
        } else if matches!(ty.bare, Type::Function(..)) {
            let message = "OpenCL C has no pointers to functions";
            let help = "make it a generic with a `Function` bound";
            self.checker
                .probe("void @(int function(int));", name, message, help);
        } else if !is_unknown(ty) && ty.qualifiers.space.is_some_and(|it| it != Space::Private) {
            self.checker.reject(
                name,
                "only what a parameter points to can have an address space",
                "remove the address space, or put it before a `*`, as in `global float *x`",
            );
        }
    }

    pub(super) fn check_function(
        &mut self,
        name: Token,
        function: &Function,
        specifiers: &Specifiers,
        has_body: bool,
    ) {
        let text = self.text(name);
        let returns = &function.returns;
        self.checker.probe_half(returns, name);
        if let Some(space) = returns.qualifiers.space {
            let probe = format!("{} int @(void);", space.name());
            let message = format!("the result of `{text}` cannot have an address space");
            self.checker
                .probe(&probe, name, &message, "remove the address space");
        }
        if text == "main" {
            self.checker
                .reject(name, "OpenCL C reserves the name `main`", "rename it");
        }
        if specifiers.is_static && self.scope_depth > 0 {
            let message = format!("`{text}` cannot be declared `static` inside a function");
            self.checker
                .reject(name, message, "move the declaration out");
        }
        if has_body {
            self.checker.require_complete(returns, name);
            for &id in &function.parameters {
                let parameter = self.checker.tree.variable(id);
                self.checker
                    .require_complete(&parameter.ty.clone(), parameter.span);
            }
        }
        if function.is_kernel {
            return self.check_kernel(name, function, specifiers);
        }
        let misplaced = function
            .attributes
            .iter()
            .find(|it| is_for_kernels(&it.name));
        if let Some(attribute) = misplaced.filter(|_| !self.declared_kernels.contains(&name.symbol))
        {
            let message = format!(
                "only a kernel can have `{}`, and `{text}` is none",
                attribute.name
            );
            self.checker
                .reject(attribute.span, message, "move the attribute to the kernel");
        }
    }

    fn check_kernel(&mut self, name: Token, kernel: &Function, specifiers: &Specifiers) {
        let text = self.text(name);
        if kernel.returns.bare != Type::Void && !is_unknown(&kernel.returns) {
            let message = format!("kernel `{text}` does not return `void`");
            let help = "make it `void`, and write the result through a `global` pointer";
            self.checker.reject(name, message, help);
        }
        if specifiers.is_static && self.sources.request.standard >= crate::Standard::Cl12 {
            let message = format!("kernel `{text}` cannot be `static`");
            self.checker.reject(name, message, "remove `static`");
        }
        for &id in &kernel.parameters {
            self.check_kernel_parameter(id, name);
        }
    }

    /// Checks that the kernel whose name is `kernel` may take the parameter `id`.
    fn check_kernel_parameter(&mut self, id: VariableId, kernel: Token) {
        let parameter = self.checker.tree.variable(id);
        let span = parameter.span;
        let ty = parameter.ty.clone();
        let start = format!(
            "kernel `{}` cannot take `{}`",
            self.text(kernel),
            parameter.name
        );
        let extent = self.checker.tree.members(&ty).map(|it| &it.extent);
        let (parts, what, help) = match &ty.bare {
            Type::Pointer(to) if is_unknown(to.base()) => return,
            Type::Pointer(to)
                if matches!(
                    to.qualifiers.space,
                    None | Some(Space::Private | Space::Generic)
                ) =>
            {
                let message = format!("{start}, which points to no memory that the host can give");
                let help = "put `global`, `constant` or `local` before the type that it points to";
                return self.checker.reject(span, message, help);
            }
            Type::Spelled(
                name @ ("bool" | "size_t" | "ptrdiff_t" | "intptr_t" | "uintptr_t"),
                _,
            )
            | Type::Opaque(name @ "event_t") => {
                let message = format!("{start}, since a `{name}` cannot be passed by value");
                return self
                    .checker
                    .reject(span, message, "use `uchar`, `long` or `ulong`");
            }
            Type::Pointer(to) if matches!(to.bare, Type::Pointer(_)) => {
                let help = format!("pass one buffer and offsets into it, or {USE_VERSION_2}");
                let text = "kernel void @(global int *global *rows) {}";
                let message = format!("{start}, which points to pointers");
                return self.checker.probe(text, span, &message, &help);
            }
            _ => match extent.map(|it| (it.unportable, it.holds_pointer)) {
                Some((Some(name), _)) => {
                    (name, name, "use `uchar`, `long` or `ulong` for that field")
                }
                Some((_, true)) => (
                    "global int *",
                    "pointer",
                    "make the pointer a parameter of its own",
                ),
                _ => return,
            },
        };
        let text = format!("struct @_0 {{ {parts} field; }}; kernel void @(struct @_0 value) {{}}");
        let message = format!("{start}, which holds a {what}");
        self.checker.probe(&text, span, &message, help);
    }

    /// Checks a variable's type, address space and storage. `ty` is the type as it was written.
    pub(super) fn check_variable(
        &mut self,
        name: Token,
        ty: &Qualified,
        storage: Storage,
        has_initializer: bool,
    ) {
        let text = self.text(name);
        let space = ty.qualifiers.space;
        let is_automatic = storage == Storage::Automatic;
        let is_extern = storage == Storage::Extern;
        self.checker.probe_half(ty.element(), name);
        // A variable at file scope may have an incomplete type, unless it has an initializer.
        if has_initializer || matches!(storage, Storage::Automatic | Storage::Static) {
            self.checker.require_complete(ty, name);
        }
        let (problem, help) = match (&ty.bare, space) {
            _ if is_unknown(ty) && space.is_none() => return,
            (Type::Void, _) if !is_extern => ("cannot be `void`", "give it a type"),
            (Type::Image(_), _) => (
                "cannot be an image, since only a parameter can",
                "use the parameter itself",
            ),
            (Type::Array(_, Length::Unstated), _)
                if !has_initializer && !is_extern && self.scope_depth > 0 =>
            {
                ("has no length", "write it in the brackets")
            }
            _ if is_extern && has_initializer => (
                "is `extern`, so it cannot have an initializer here",
                "remove `extern`",
            ),
            (_, Some(Space::Local)) if has_initializer => (
                "is `local`, so it cannot have an initializer",
                "have a work-item assign to it, before a barrier",
            ),
            (_, Some(Space::Constant)) if !has_initializer && !is_extern => (
                "is `constant`, so it needs an initializer",
                "give it its value",
            ),
            (_, Some(Space::Global | Space::Generic)) if is_automatic => (
                "is a function's own variable, so it cannot be `global` or `generic`",
                "remove the address space, or make it a pointer",
            ),
            _ => return self.probe_variable(name, ty, storage, has_initializer),
        };
        self.checker
            .reject(name, format!("`{text}` {problem}"), help);
    }

    /// Adds a probe for a variable's storage class and address space, unless all versions of OpenCL
    /// C allow them. A probe is a snippet that the device's compiler must accept, or else the
    /// source has an error.
    fn probe_variable(
        &mut self,
        name: Token,
        ty: &Qualified,
        storage: Storage,
        has_initializer: bool,
    ) {
        let space = ty.qualifiers.space;
        let element = ty.element();
        let is_special = matches!(element, Type::Sampler | Type::Opaque("event_t"));
        let is_at_kernel_scope = self.body.is_kernel && self.scope_depth == 1;
        let program_scope_help = format!("declare it `constant`, or {USE_VERSION_2}");
        let (problem, help) = match (storage, space) {
            (Storage::Automatic, None | Some(Space::Private)) => return,
            (Storage::Program, Some(Space::Constant)) if *element == Type::Sampler => return,
            (Storage::Automatic, _) if !is_at_kernel_scope => (
                "has an address space that only a variable in a kernel's outermost block can have",
                "declare it there, and pass a pointer to it",
            ),
            _ if is_special => (
                "cannot have this address space or storage",
                "make a sampler `constant` at program scope, and an event a plain variable",
            ),
            (Storage::Automatic, _)
            | (Storage::Program | Storage::Extern, Some(Space::Constant)) => return,
            (Storage::Static, Some(Space::Constant)) => (
                "is `static` inside a function, which OpenCL C 1.2 does not allow",
                &*format!("move it to program scope, or {USE_VERSION_2}"),
            ),
            (_, None | Some(Space::Global)) => (
                "lasts as long as the program, so in OpenCL C 1.2 it must be `constant`",
                &*program_scope_help,
            ),
            _ => (
                "lasts as long as the program, so it cannot have this address space",
                "declare it `constant`",
            ),
        };
        let message = format!("`{}` {problem}", self.text(name));
        let words = [
            (storage == Storage::Extern).then_some("extern"),
            matches!(storage, Storage::Static | Storage::Program).then_some("static"),
            space.map(Space::name),
            ty.qualifiers.is_const.then_some("const"),
            Some(match element {
                Type::Sampler => "sampler_t @_value",
                Type::Opaque("event_t") => "event_t @_value",
                _ => "int @_value",
            }),
            has_initializer.then_some("= 0"),
        ];
        let declaration = Vec::from_iter(words.into_iter().flatten()).join(" ");
        let text = match (self.scope_depth, self.body.is_kernel) {
            (0, _) => format!("{declaration};"),
            (1, true) => format!("kernel void @(void) {{ {declaration}; }}"),
            (_, true) => format!("kernel void @(void) {{ {{ {declaration}; }} }}"),
            (_, false) => format!("static void @(void) {{ {declaration}; }}"),
        };
        self.checker.probe(&text, name, &message, help);
    }
}

/// Returns whether only a kernel may have the attribute of this name.
fn is_for_kernels(attribute: &str) -> bool {
    matches!(
        attribute,
        "reqd_work_group_size" | "work_group_size_hint" | "vec_type_hint"
    )
}

/// Returns whether a type, or its element type, is a generic or could not be worked out.
pub(super) fn is_unknown(ty: &Type) -> bool {
    matches!(ty.element(), Type::Error(_) | Type::Generic(_))
}
