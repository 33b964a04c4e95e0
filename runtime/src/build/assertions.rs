//! The lines after a source that make the device's compiler refuse it if it reads a signature or
//! a struct differently than `#[kernel]` did.

use super::declarations::Declarations;
use super::{KernelSignature, Parameter};
use clbind_model::shape::{Fingerprint, Form, Shape};
use clbind_model::{Number, Passing};
use std::collections::HashSet;

/// What one line of ABI assertions asserts. Such a line follows the source, and compiles only if the device's
/// compiler agrees with clbind about a signature or a layout.
#[derive(Clone)]
pub(super) enum Subject<'a> {
    /// The line asserts that this kernel has the parameters that were read.
    Signature(&'a KernelSignature<'a>),
    /// The line asserts something of a type that `owner` takes. `expectation` is the message for its failure.
    Fact { owner: String, expectation: String },
    /// The line asserts that an exported constant has this value.
    Constant(&'static str, Number),
}

/// The extensions to OpenCL C that assertions may use. Without them only sizes are asserted.
#[derive(Clone, Copy, Default)]
pub(super) struct Syntax {
    pub has_typeof: bool,
    pub has_offsetof: bool,
}

impl Syntax {
    pub(super) const CLANG: Self = Self {
        has_typeof: true,
        has_offsetof: true,
    };
}

/// The ABI assertions for a program, one to a line. Each is a declaration that compiles only if the device's compiler
/// agrees with clbind about a kernel's signature or a type's layout.
pub(super) struct Assertions<'a> {
    pub lines: Vec<(String, Subject<'a>)>,
    declarations: &'a Declarations<'a>,
    syntax: Syntax,
    /// The spellings of the structs whose assertions have been written.
    covered: HashSet<String>,
    /// The structs without a name whose assertions have been written.
    nameless: HashSet<Fingerprint>,
    /// The words for what takes the type whose assertions are being written, such as ``kernel `k`, parameter
    /// `p` ``.
    owner: String,
}

/// A member of a struct whose layout is being asserted.
#[derive(Clone, Copy)]
struct Member<'a> {
    /// The struct's type, as OpenCL C spells it.
    spelling: &'a str,
    /// The struct's name, for messages.
    name: &'a str,
    /// The way from the struct to the member, such as `a.b[0]`, which is empty for the struct itself.
    path: &'a str,
    offset: usize,
    /// Whether the struct is a Rust type, which clbind declares.
    is_host: bool,
}

impl<'a> Assertions<'a> {
    pub(super) fn new(
        declarations: &'a Declarations<'a>,
        kernels: &[&'a KernelSignature<'a>],
        syntax: Syntax,
    ) -> Self {
        let mut assertions = Self {
            lines: Vec::new(),
            declarations,
            covered: HashSet::new(),
            syntax,
            nameless: HashSet::new(),
            owner: String::new(),
        };
        for kernel in kernels {
            assertions.cover_kernel(kernel);
        }
        "a Rust type".clone_into(&mut assertions.owner);
        for shape in &declarations.records {
            assertions.cover(shape, true);
        }
        assertions
    }

    /// Adds the assertions for a type that `export(...)` names.
    pub(super) fn export(&mut self, shape: &Shape) {
        "`export(...)`".clone_into(&mut self.owner);
        self.cover(shape, false);
    }

    /// Whether the assertions name the type that has this spelling.
    pub(super) fn cover_type(&self, spelling: &str) -> bool {
        self.covered.contains(spelling)
    }

    /// Asserts that the type which clbind read for a parameter's value or pointee is the same as `device_type`, the
    /// name that the driver reports for the parameter's type.
    pub(super) fn probe(
        &mut self,
        kernel: &KernelSignature,
        parameter: &Parameter,
        device_type: &str,
    ) {
        let Some(shape) = parameter.passing.element() else {
            return;
        };
        self.owner = owner(kernel, parameter);
        let function = self.next_name();
        let ours = self.declarations.spell(shape, false, "*");
        let expectation = format!(
            "it was read as `{}`, but the device has `{device_type}` as another type",
            spell_parameter(self.declarations, parameter).replace("__", "")
        );
        let theirs = device_type.trim_end_matches('*');
        let line = format!("void {function}({theirs} *); void {function}({ours});");
        self.push(line, expectation);
    }

    /// Adds the assertions for a kernel's signature, and for the types of its parameters.
    fn cover_kernel(&mut self, kernel: &'a KernelSignature<'a>) {
        let spell = |parameter| spell_parameter(self.declarations, parameter);
        let parameters: Vec<_> = kernel.parameters.iter().map(spell).collect();
        let list = match parameters.is_empty() {
            true => "void".to_owned(),
            false => parameters.join(", "),
        };
        let line = format!("__kernel void {}({list});", kernel.name);
        self.lines.push((line, Subject::Signature(kernel)));
        for parameter in kernel.parameters {
            self.owner = owner(kernel, parameter);
            if let Some(shape) = parameter.passing.element() {
                self.cover(shape, false);
            }
        }
    }

    /// Adds the assertions for the size and the fields of a named type, unless they have been written.
    fn cover(&mut self, shape: &Shape, is_host: bool) {
        let spelling = self.declarations.spell(shape, is_host, "");
        let spelling = spelling.trim_end();
        let name = match shape.form {
            Form::Host(inner) => return self.cover(inner, true),
            Form::Array(element, _) => return self.cover(element, is_host),
            Form::Record(record) => record.name,
            Form::Spelled(name, _) if !is_host => name,
            _ => return,
        };
        if !self.covered.insert(spelling.to_owned()) {
            return;
        }
        let whole = Member {
            spelling,
            name,
            path: "",
            offset: 0,
            is_host,
        };
        self.cover_fields(whole, shape);
        self.assert_size(spelling, name, shape);
    }

    /// Adds the assertions for each field of `parent`, if its type `shape` is a struct or a union.
    fn cover_fields(&mut self, parent: Member<'_>, shape: &Shape) {
        let Form::Record(record) = shape.form else {
            return;
        };
        for field in record.fields {
            let offset = parent.offset + field.offset;
            if field.is_anonymous && !parent.is_host {
                self.cover_fields(Member { offset, ..parent }, field.shape);
                continue;
            }
            let dot = if parent.path.is_empty() { "" } else { "." };
            let path = &format!("{}{dot}{}", parent.path, field.name);
            let member = Member {
                path,
                offset,
                ..parent
            };
            self.cover_member(member, field.shape);
        }
    }

    /// Adds the assertions for a member's type or size, and for its offset.
    fn cover_member(&mut self, member: Member<'_>, shape: &Shape) {
        let Member { spelling, path, .. } = member;
        let name = format!("{}.{path}", member.name);
        let value = format!("((__global {spelling} *)0)->{path}");
        let mut element = shape;
        let mut indices = String::new();
        while let Form::Array(inner, _) = element.form {
            element = inner;
            indices += "[0]";
        }
        let is_nameless = matches!(element.form, Form::Record(r) if r.spelling.is_empty());
        if matches!(element.form, Form::Opaque(_)) || is_nameless && !member.is_host {
            let path = &format!("{path}{indices}");
            // The members in `struct { ... } a, b;` share one type, whose fields are asserted only once.
            if self.nameless.insert(element.identity) {
                self.cover_fields(Member { path, ..member }, element);
            }
            if shape.size > 0 {
                self.assert_size(&value, &name, shape);
            }
        } else {
            // A flexible array has no length to compare.
            let (value, shape) = match shape.form {
                Form::Array(inner, 0) => (value + "[0]", inner),
                _ => (value, shape),
            };
            match self.syntax.has_typeof {
                true => self.assert_type(&value, &name, shape, member.is_host),
                false => self.assert_size(&value, &name, shape),
            }
            self.cover(element, member.is_host);
        }
        if !self.syntax.has_offsetof {
            return;
        }
        let offset = member.offset;
        self.assert(
            &format!("__builtin_offsetof({spelling}, {path}) == {offset}"),
            format!("`{name}` was read to be at offset {offset}, but is elsewhere on the device"),
        );
    }

    /// Asserts that the expression `value` has this type, by declaring one function with both. C refuses that
    /// if the types differ.
    fn assert_type(&mut self, value: &str, name: &str, shape: &Shape, is_host: bool) {
        let spell = |declarator| self.declarations.spell(shape, is_host, declarator);
        let function = self.next_name();
        let pointer = spell("*");
        let ty = spell("");
        let line = format!(
            "void {function}(const volatile __typeof__({value}) *); \
             void {function}(const volatile __global {pointer});"
        );
        let ty = ty.trim_end();
        let expectation =
            format!("`{name}` was read as `{ty}`, but is missing or of another type on the device");
        self.push(line, expectation);
    }

    fn assert_size(&mut self, operand: &str, name: &str, shape: &Shape) {
        let size = shape.size;
        self.assert(
            &format!("sizeof({operand}) == {size}"),
            format!("`{name}` was read to have {size} bytes, but has another size on the device"),
        );
    }

    /// Asserts a condition through the size of an array, since OpenCL C 1.2 has no `_Static_assert`.
    fn assert(&mut self, condition: &str, expectation: String) {
        let name = self.next_name();
        let line = format!("typedef char {name}[{condition} ? 1 : -1];");
        self.push(line, expectation);
    }

    fn push(&mut self, line: String, expectation: String) {
        let owner = self.owner.clone();
        self.lines
            .push((line, Subject::Fact { owner, expectation }));
    }

    fn next_name(&self) -> String {
        format!("clbind_assertion_{}", self.lines.len())
    }
}

/// Returns the words by which an error names a kernel's parameter.
pub(super) fn owner(kernel: &KernelSignature, parameter: &Parameter) -> String {
    format!("kernel `{}`, parameter `{}`", kernel.name, parameter.name)
}

/// Returns a parameter's type in OpenCL C.
pub(super) fn spell_parameter(declarations: &Declarations, parameter: &Parameter) -> String {
    match parameter.passing {
        Passing::Value(shape) => declarations.spell(shape, false, "").trim_end().to_owned(),
        Passing::Pointer(pointer) => format!(
            "__{} {}{}{}",
            pointer.space.name(),
            if pointer.is_const { "const " } else { "" },
            if pointer.is_volatile { "volatile " } else { "" },
            declarations.spell(pointer.element, false, "*")
        ),
        Passing::Image(kind, access) => format!("__{} {}", access.name(), kind.name()),
        Passing::Sampler => "sampler_t".to_owned(),
    }
}
