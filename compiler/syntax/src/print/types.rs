//! This module prints types and the definitions of structs as OpenCL C.

use crate::error::{Error, ErrorKind, Result};
use crate::tree::{Definition, Members, Tree};
use clbind_model::{Layout, Length, Placer, Qualified, Qualifiers, Scalar, Space, Span, Type};
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct TypePrinter<'a> {
    pub tree: &'a Tree,
    /// The prefix for the names of structs and of fields.
    pub prefix: &'a str,
    /// Whether `bool`, `size_t` and similar types are printed as integers of a fixed size, as are
    /// events and the pointers in structs.
    pub is_plain: bool,
}

/// Returns the keywords for `qualifiers`, each followed by a space. `private` is left out at a
/// type's outermost level.
fn qualifier_words(qualifiers: Qualifiers, is_outermost: bool) -> String {
    let space = qualifiers
        .space
        .filter(|&space| !is_outermost || space != Space::Private);
    let words = [
        qualifiers.access.map(|access| access.name()),
        space.map(Space::name),
        qualifiers.is_const.then_some("const"),
        qualifiers.is_volatile.then_some("volatile"),
        qualifiers.is_restrict.then_some("restrict"),
    ];
    words
        .into_iter()
        .flatten()
        .flat_map(|word| [word, " "])
        .collect()
}

fn drop_const(ty: &mut Qualified) {
    ty.qualifiers.is_const = false;
    if let Type::Array(element, _) = &mut ty.bare {
        drop_const(Arc::make_mut(element));
    }
}

/// Replaces a pointer, or an array's pointers, by `ulong`, which has the size that the tree
/// assumes. AMD's pointers to `local` and `private` memory have 4 bytes, and would move the fields
/// after them.
fn replace_pointers(ty: &mut Qualified) {
    match &mut ty.bare {
        Type::Array(element, _) => replace_pointers(Arc::make_mut(element)),
        Type::Pointer(_) => {
            ty.bare = Type::Scalar(Scalar::Ulong);
            ty.qualifiers = Qualifiers::NONE;
        }
        _ => {}
    }
}

impl TypePrinter<'_> {
    /// Returns a declaration of `declarator` with the type `ty`. An empty declarator gives the
    /// type's name.
    ///
    /// # Errors
    /// Fails if the type is not understood.
    pub fn declare(self, ty: &Qualified, declarator: &str) -> Result<String, Arc<Error>> {
        let mut ty = ty;
        let mut declarator = declarator.to_owned();
        let mut is_outermost = true;
        let mut qualifiers = ty.qualifiers;
        let name = loop {
            match &ty.bare {
                Type::Pointer(to) => {
                    let natural = self.tree.size_and_align(&to.bare.clone().into());
                    if to
                        .align
                        .zip(natural)
                        .is_some_and(|(align, natural)| align < natural.1)
                    {
                        return Err(ErrorKind::Unsupported.at(
                            Span::default(),
                            "a pointer leads to a type with a lowered alignment",
                            "use `vloadn` and `vstoren`",
                        ));
                    }
                    declarator =
                        format!("*{}{declarator}", qualifier_words(qualifiers, is_outermost));
                    if let Type::Array(..) = to.bare {
                        declarator = format!("({declarator})");
                    }
                    ty = to;
                    qualifiers = to.qualifiers;
                    is_outermost = false;
                }
                Type::Array(element, length) => {
                    declarator += &match length {
                        Length::Fixed(length) => format!("[{length}]"),
                        Length::Generic(name) => format!("[{name}]"),
                        Length::Unstated => "[]".to_owned(),
                        Length::Error(error) => return Err(error.clone()),
                    };
                    qualifiers.add(element.qualifiers);
                    ty = element;
                }
                other => break self.name(other)?,
            }
        };
        Ok(format!(
            "{}{name} {declarator}",
            qualifier_words(qualifiers, is_outermost)
        )
        .trim_end()
        .to_owned())
    }

    /// Returns a declaration of the variable `name` with the type `ty`, and with an attribute for
    /// the alignment that it asks for.
    ///
    /// # Errors
    /// Fails if the type is not understood.
    pub fn declare_variable(self, ty: &Qualified, name: &str) -> Result<String, Arc<Error>> {
        let aligned = ty
            .align
            .map(|align| format!(" __attribute__((aligned({align})))"));
        Ok(self.declare(ty, name)? + &aligned.unwrap_or_default())
    }

    /// Returns the name of a type that needs no declarator, so not that of a pointer, an array or a
    /// function.
    pub(super) fn name(self, ty: &Type) -> Result<String> {
        Ok(match ty {
            Type::Scalar(scalar) => scalar.name().into(),
            Type::Vector(scalar, lanes) => format!("{}{lanes}", scalar.name()),
            Type::Spelled(name, scalar) if self.is_plain && !name.starts_with("atomic") => {
                scalar.name().into()
            }
            Type::Opaque("event_t") if self.is_plain => "int".into(),
            Type::Spelled(name, _) | Type::Opaque(name) => (*name).into(),
            Type::Record(index) | Type::Enum(index) => match &self.tree.definitions[*index] {
                Some(Ok(Definition::Enum(scalar, _))) => scalar.name().into(),
                Some(Ok(Definition::Record(members))) if members.is_union => {
                    format!("union {}s{index}", self.prefix)
                }
                Some(Err(error)) => return Err(error.clone()),
                _ => format!("struct {}s{index}", self.prefix),
            },
            Type::Generic(name) | Type::Host(name) => name.to_string(),
            Type::Image(kind) => kind.name().into(),
            Type::Sampler => "sampler_t".into(),
            Type::Void => "void".into(),
            Type::Error(error) => return Err(error.clone()),
            Type::Pointer(_) | Type::Array(..) | Type::Function(..) => {
                return Err(ErrorKind::Invalid.at(
                    Span::default(),
                    "OpenCL C has no pointers to functions",
                    "call the function by its name",
                ));
            }
        })
    }

    /// Returns the printed name of the field at `index` in a struct or union.
    pub fn field(self, record: &Type, index: usize) -> String {
        match self
            .tree
            .members(record)
            .and_then(|members| members.fields[index].0.as_ref())
        {
            Some(name) => format!("{}{name}", self.prefix),
            None => format!("clbind_anonymous{index}"),
        }
    }

    /// Returns the definitions of the structs and unions whose indices `is_wanted` accepts.
    ///
    /// # Errors
    /// Fails if one of them holds a type that is not understood.
    pub fn definitions(self, is_wanted: &dyn Fn(usize) -> bool) -> Result<String, Arc<Error>> {
        let mut ahead = String::new();
        let mut text = String::new();
        for (index, _) in self
            .tree
            .definitions
            .iter()
            .enumerate()
            .filter(|(i, it)| it.is_none() && is_wanted(*i))
        {
            ahead += &format!("{};\n", self.name(&Type::Record(index))?);
        }
        for &index in self
            .tree
            .completed
            .iter()
            .filter(|&&index| is_wanted(index))
        {
            let ty = Type::Record(index);
            if let Some(members) = self.tree.members(&ty) {
                text += &self.definition(&ty, members)?;
            }
        }
        Ok(ahead + &text)
    }

    fn definition(self, ty: &Type, members: &Members) -> Result<String> {
        let explicit_layout = match &members.layout {
            Layout::Fixed { offsets, align, .. }
                if !self.has_default_layout(members, offsets, *align) =>
            {
                Some((offsets, *align))
            }
            _ => None,
        };
        let mut text = format!("{} {{\n", self.name(ty)?);
        let padding = self.padding(members);
        let padding_before = |index: usize| match padding.get(index) {
            None | Some(0) => String::new(),
            Some(bytes) => format!("    uchar clbind_padding{index}[{bytes}];\n"),
        };
        for (index, (_, field)) in members.fields.iter().enumerate() {
            text += &padding_before(index);
            // In a packed struct, giving a field the greatest alignment that its offset has puts it
            // at exactly that offset.
            let align = explicit_layout
                .map(|(offsets, align)| 1 << (offsets[index] | align).trailing_zeros());
            let mut field = Qualified {
                align,
                ..Qualified::clone(field)
            };
            // A prefix means that the struct is for a program with added run-time checks. Such a
            // program zeroes its variables and converts structs field by field, so no field may be
            // `const`.
            if !self.prefix.is_empty() {
                drop_const(&mut field);
            }
            if self.is_plain {
                replace_pointers(&mut field);
            }
            text += &format!(
                "    {};\n",
                self.declare_variable(&field, &self.field(ty, index))?
            );
        }
        text += &padding_before(members.fields.len());
        Ok(text
            + if explicit_layout.is_some() {
                "} __attribute__((packed));\n"
            } else {
                "};\n"
            })
    }

    /// Returns the bytes of padding ahead of each field of a struct, and then those after its last
    /// field. The padding is printed as fields, because of the fault `loses_fields_of_padded_structs`
    /// in `docs/internals/driver-faults.md`. The list is empty for a union, and for a printer without a prefix,
    /// which keeps a source's structs as they are.
    fn padding(self, members: &Members) -> Vec<u64> {
        let Layout::Fixed { offsets, size, .. } = &members.layout else {
            return Vec::new();
        };
        if members.is_union || self.prefix.is_empty() {
            return Vec::new();
        }
        let mut padding = Vec::new();
        let mut end = 0;
        for ((_, ty), &offset) in members.fields.iter().zip(offsets) {
            padding.push(offset - end);
            end = offset + self.tree.size_and_align(ty).map_or(0, |it| it.0);
        }
        padding.push(size - end);
        padding
    }

    /// Returns whether C's default layout, without attributes, gives the fields these `offsets` and
    /// the whole this alignment.
    fn has_default_layout(self, members: &Members, offsets: &[u64], align: u64) -> bool {
        let mut placer = Placer::new(members.is_union, 1);
        let mut fields = members.fields.iter().zip(offsets);
        fields.all(|((_, ty), &offset)| {
            let align = self
                .tree
                .size_and_align(&ty.element().clone().into())
                .map_or(1, |it| it.1);
            placer.place(self.tree.size_and_align(ty).map_or(0, |it| it.0), align) == offset
        }) && placer.align == align
    }
}

impl TypePrinter<'_> {
    /// Returns the designator for the element or field `index` in an initializer list. It is empty
    /// if `index` is `next`, the element or field that a value without a designator would
    /// initialize, unless a field of padding comes first.
    pub fn designator(self, ty: &Type, index: u64, next: u64) -> String {
        let padding = self.tree.members(ty).map(|members| self.padding(members));
        let follows_padding =
            padding.is_some_and(|it| it.get(index as usize).is_some_and(|&bytes| bytes > 0));
        match ty {
            _ if index == next && !follows_padding => String::new(),
            Type::Array(..) => format!("[{index}] = "),
            _ => format!(".{} = ", self.field(ty, index as usize)),
        }
    }

    /// Returns the swizzle that selects `lanes` of a vector, with its leading `.`.
    pub fn swizzle(self, vector: &Type, lanes: &[u8]) -> String {
        match (vector, lanes) {
            // Only `.hi` and `.odd` can reach the fourth lane of a vector of three.
            (Type::Vector(_, 3), [2, 3]) => ".hi".into(),
            (Type::Vector(_, 3), [1, 3]) => ".odd".into(),
            (Type::Vector(_, ..=4), _) => lanes.iter().fold(".".into(), |text: String, &lane| {
                text + ["x", "y", "z", "w"][usize::from(lane) % 4]
            }),
            _ => lanes
                .iter()
                .fold(".s".into(), |text, lane| format!("{text}{lane:x}")),
        }
    }
}
