//! Writes the OpenCL C typedefs for Rust types. Each struct is declared once, after the structs that it holds, and
//! under a name that nothing else uses.

use super::Instance;
use clbind_model::Placer;
use clbind_model::shape::{Fingerprint, Form, Record, Shape};
use std::collections::{HashMap, HashSet};
use std::fmt::Write;

/// The typedefs for Rust types that go ahead of a source.
pub(super) struct Declarations<'a> {
    pub text: String,
    /// The declared structs, in order.
    pub records: Vec<Shape<'a>>,
    names: HashMap<Fingerprint, String>,
    /// The names that `types(...)` gives, which no other struct may take.
    listed: &'a [(&'static str, &'a Shape<'a>)],
    /// The names that the source or an earlier declaration already uses.
    taken: HashSet<String>,
    /// Whether a struct's padding is declared as fields.
    declares_padding: bool,
}

/// Returns the shape without the `Form::Host` wrappers, which only say that a type came from Rust.
fn without_host_wrappers<'s, 'a>(shape: &'s Shape<'a>) -> &'s Shape<'a> {
    match shape.form {
        Form::Host(inner) => without_host_wrappers(inner),
        _ => shape,
    }
}

impl<'a> Declarations<'a> {
    pub(super) fn new(instance: &Instance<'a>) -> Self {
        let source = instance.source;
        let mut taken = HashSet::new();
        if !source.declared_names.is_empty() {
            let in_source = [source.macro_names, source.declared_names].map(|s| s.split(' '));
            let generics = instance.generics.iter().map(|generic| generic.0);
            let listed = instance.host_types.iter().map(|listed| listed.0);
            let launch_macros = instance.launch_macros.iter().copied();
            let all = in_source.into_iter().flatten().chain(generics);
            taken.extend(all.chain(listed).chain(launch_macros).map(str::to_owned));
        }
        let mut declarations = Self {
            text: String::new(),
            records: Vec::new(),
            names: HashMap::new(),
            listed: instance.host_types,
            taken,
            // With device functions, the driver gets a printed program, which declares the padding itself.
            declares_padding: instance.allows_padding_fields
                && instance.functions().next().is_none(),
        };
        for &(name, shape) in instance.host_types {
            declarations.declare(shape);
            if declarations.name_of(shape) != Some(name) {
                declarations.alias(name, shape);
            }
        }
        declarations
    }

    /// Declares a type, and returns a single identifier for it, as the option `-D` needs.
    pub(super) fn word_for(&mut self, shape: &Shape<'a>) -> String {
        self.declare(shape);
        match (self.name_of(shape), without_host_wrappers(shape).form) {
            (Some(name), _) => name.to_owned(),
            (None, Form::Array(..)) => {
                let name = self.fresh_name("clbind_type");
                self.alias(&name, shape);
                name
            }
            (None, _) => self.spell(shape, true, "").trim_end().to_owned(),
        }
    }

    /// Returns the declaration of `declarator` with this type. A struct has the name that clbind declared for
    /// it if `is_host` is set, and otherwise the name in its source.
    pub(super) fn spell(&self, shape: &Shape, is_host: bool, declarator: &str) -> String {
        match shape.form {
            Form::Host(inner) => self.spell(inner, true, declarator),
            Form::Array(element, len) if declarator.starts_with('*') => {
                self.spell(element, is_host, &format!("({declarator})[{len}]"))
            }
            Form::Array(element, len) => {
                self.spell(element, is_host, &format!("{declarator}[{len}]"))
            }
            Form::Void => format!("void {declarator}"),
            Form::Spelled(spelling, _) if !is_host => format!("{spelling} {declarator}"),
            Form::Scalar(scalar) | Form::Opaque(scalar) | Form::Spelled(_, scalar) => {
                format!("{} {declarator}", scalar.name())
            }
            Form::Vector(scalar, lanes) => format!("{}{lanes} {declarator}", scalar.name()),
            Form::Record(record) => {
                let declared = self.name_of(shape).filter(|_| is_host);
                format!("{} {declarator}", declared.unwrap_or(record.spelling))
            }
        }
    }

    fn name_of(&self, shape: &Shape) -> Option<&str> {
        self.names.get(&shape.identity).map(String::as_str)
    }

    fn alias(&mut self, name: &str, shape: &Shape) {
        let _ = writeln!(self.text, "typedef {};", self.spell(shape, true, name));
    }

    /// Reserves and returns `preferred`, with a number after it if that name is taken.
    fn fresh_name(&mut self, preferred: &str) -> String {
        let mut name = preferred.to_owned();
        let mut number = 1;
        while !self.taken.insert(name.clone()) {
            number += 1;
            name = format!("{preferred}_{number}");
        }
        name
    }

    /// Adds the typedefs of the structs in `shape` that have none yet, the innermost first.
    fn declare(&mut self, shape: &Shape<'a>) {
        let shape = without_host_wrappers(shape);
        match shape.form {
            Form::Array(element, _) => self.declare(element),
            Form::Record(record) if self.name_of(shape).is_none() => {
                for field in record.fields {
                    self.declare(field.shape);
                }
                let name = match self
                    .listed
                    .iter()
                    .find(|listed| listed.1.identity == shape.identity)
                {
                    Some(listed) => listed.0.to_owned(),
                    None if shape.has_reserved_name || !record.name.is_ascii() => {
                        self.fresh_name("clbind_struct")
                    }
                    None => self.fresh_name(record.name),
                };
                self.text += &self.definition(&name, shape, &record);
                self.records.push(*shape);
                self.names.insert(shape.identity, name);
            }
            _ => {}
        }
    }

    /// Returns the typedef of a struct or union, with attributes if C would otherwise lay it out differently.
    fn definition(&self, name: &str, shape: &Shape, record: &Record) -> String {
        let is_plain = follows_plain_rule(shape, record);
        let keyword = if record.is_union { "union" } else { "struct" };
        let mut text = format!("typedef {keyword} {name} {{\n");
        let padding = |start: usize, end: usize| {
            if self.declares_padding && !record.is_union && start < end {
                format!("    uchar _clbind_padding{start}[{}];\n", end - start)
            } else {
                String::new()
            }
        };
        let mut filled = 0;
        for field in record.fields {
            text += &padding(filled, field.offset);
            filled = field.offset + field.shape.size;
            text += &format!("    {}", self.spell(field.shape, true, field.name));
            if !is_plain {
                // A packed field lands exactly at its offset if it is given the greatest alignment that the
                // offset has.
                let align = 1usize << (field.offset | shape.align).trailing_zeros();
                text += &format!(" __attribute__((__aligned__({align})))");
            }
            text += ";\n";
        }
        text += &padding(filled, shape.size);
        let packed = if is_plain {
            ""
        } else {
            "__attribute__((__packed__)) "
        };
        text + &format!("}} {packed}{name};\n")
    }
}

/// Whether C gives the struct this layout with no attribute.
fn follows_plain_rule(shape: &Shape, record: &Record) -> bool {
    let mut placer = Placer::new(record.is_union, 1);
    let mut fields = record.fields.iter();
    fields.all(|field| field.place(&mut placer, usize::MAX) == field.offset)
        && placer.align == shape.align as u64
}
