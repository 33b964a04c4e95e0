//! The comparison of a declared function with its kernel: count, order, kind, mutability and type.
//!
//! What cannot be told from the syntax of a Rust type alone, such as a struct's fields, is compared by
//! [`compare_types`](crate::shape::compare_types).

use crate::{ImageKind, Parameter, Passing, Signature, Type, counted};

/// A parameter of a Rust function.
pub struct Declared {
    pub name: String,
    /// The index of the kernel's parameter that has the same name, if there is one.
    pub namesake: Option<usize>,
    pub ty: HostType,
    /// Whether the user says that the kernel only reads through this parameter.
    pub is_read_only: bool,
}

/// A Rust type as the user wrote it, with what can be told about it from that syntax alone.
pub struct HostType {
    pub spelling: String,
    pub kind: HostKind,
}

/// What can be told about a Rust type from its syntax alone.
pub enum HostKind {
    /// A number, a vector, a generic, or an array of them.
    Known(Type),
    /// A built-in Rust type that no device can take, such as `bool` or `usize`.
    Foreign,
    /// A type that is known to be passed by value, even if the inner type is unknown.
    Value(Box<HostType>),
    Reference {
        is_mut: bool,
        to: Box<HostType>,
    },
    Optional(Box<HostType>),
    /// Memory with this element type: `Slice<T>`, `Buffer<T>`, `Var<T>` or `[T]`.
    Memory(Box<HostType>),
    Local(Box<HostType>),
    Image(ImageKind),
    Sampler,
    /// A type that resembles memory but cannot be a parameter, such as a raw pointer, a `Vec` or a `View`.
    Unsuited,
    /// A name that may be an alias.
    Unknown,
}

/// A difference between a declared function and its kernel, with a message that gives the cause and the
/// fix.
pub struct Mismatch {
    pub subject: Subject,
    pub message: String,
}

/// The part of a declared function that a [`Mismatch`] is in.
pub enum Subject {
    /// The number of parameters.
    Count,
    /// The name of the parameter at this position.
    Name(usize),
    /// The type of the parameter at this position.
    Type(usize),
}

impl<'a> Signature<'a> {
    /// Compares the parameters of a declared function with this signature.
    ///
    /// # Errors
    /// Returns every difference, if there is any.
    pub fn compare(&self, declared: &[Declared]) -> Result<(), Vec<Mismatch>> {
        let mut found = Vec::new();
        let mut report = |subject, message| found.push(Mismatch { subject, message });
        let counts_agree = declared.len() == self.parameters.len();
        if !counts_agree {
            report(Subject::Count, self.wrong_count_message(declared));
        }
        for (position, ours) in declared.iter().enumerate() {
            if let Some(other) = ours.namesake.filter(|&n| counts_agree && n != position) {
                report(
                    Subject::Name(position),
                    self.misplaced_message(ours, position, other),
                );
            }
            if let Some(theirs) = self.counterpart(ours.namesake, position, declared.len())
                && let Ok(passing) = &theirs.passing
            {
                for ending in self.differences(ours, passing).into_iter().flatten() {
                    report(Subject::Type(position), self.introduce(theirs) + &ending);
                }
            }
        }
        if found.is_empty() { Ok(()) } else { Err(found) }
    }

    /// Returns the index of a parameter whose name passes `is_wanted`. The one at `position` is tried
    /// first.
    pub fn namesake(&self, position: usize, is_wanted: impl Fn(&str) -> bool) -> Option<usize> {
        let mut indices = [position].into_iter().chain(0..self.parameters.len());
        indices.find(|&index| {
            self.parameters
                .get(index)
                .is_some_and(|it| is_wanted(&it.name))
        })
    }

    /// Returns the kernel's parameter that matches the one at `position` of `count` declared parameters.
    /// The name decides first, so that other mistakes still show when the order or the count is wrong.
    pub fn counterpart(
        &self,
        namesake: Option<usize>,
        position: usize,
        count: usize,
    ) -> Option<&'a Parameter> {
        let index = namesake.or((count == self.parameters.len()).then_some(position));
        self.parameters.get(index?)
    }

    /// Returns the ends of the error messages for one parameter: first about its type, and then about its
    /// mutability.
    fn differences(&self, ours: &Declared, passing: &Passing) -> [Option<String>; 2] {
        use HostKind::{
            Foreign, Image, Known, Local, Memory, Optional, Reference, Sampler, Unknown, Value,
        };
        let written = &ours.ty.spelling;
        let writes = passing.writes(ours.is_read_only);
        let element = |host| self.type_difference(passing, host);
        let host = match &ours.ty.kind {
            Optional(inner) if passing.is_memory() => inner,
            _ => &ours.ty,
        };
        let (is_mut, to) = match (passing, &host.kind) {
            (_, Unknown) => return [None, None],
            (Passing::Value(_), Known(_) | Foreign) => return [element(host), None],
            (Passing::Value(_), Value(inner)) => return [element(inner), None],
            (_, Local(inner)) if passing.is_local() => return [element(inner), None],
            (Passing::Value(_), _) => {
                return [
                    Some(self.wrong_kind_message(written, passing, writes)),
                    None,
                ];
            }
            (_, Reference { is_mut, to }) if !passing.is_local() => (*is_mut, to),
            _ => {
                return [
                    Some(self.wrong_kind_message(written, passing, writes)),
                    None,
                ];
            }
        };
        let of_type = match (passing, &to.kind) {
            (_, Unknown) | (Passing::Sampler, Sampler) => None,
            (Passing::Image(wanted, _), Image(given)) if wanted == given => None,
            (Passing::Pointer(_), Memory(inner)) => element(inner),
            (Passing::Pointer(_), Known(_) | Foreign) => element(to),
            _ => {
                return [
                    Some(self.wrong_kind_message(written, passing, writes)),
                    None,
                ];
            }
        };
        let of_mutability = match (is_mut, passing) {
            (true, _) => format!(", and is only read, but `{written}` is `&mut`. Use `&`."),
            (_, Passing::Image(..)) => {
                format!(", and is written, but `{written}` is shared. Use `&mut`.")
            }
            _ => format!(
                ", and may be written, but `{written}` is shared. Use `&mut`. If the kernel only \
                 reads it, add `const` there or `#[read_only]` here."
            ),
        };
        [of_type, (is_mut != writes).then_some(of_mutability)]
    }

    /// Returns the end of the error message for a parameter of the wrong kind, such as a value for a
    /// pointer.
    fn wrong_kind_message(&self, written: &str, passing: &Passing, writes: bool) -> String {
        let what = match passing {
            Passing::Value(_) => "a value",
            Passing::Pointer(_) if passing.is_local() => "a work-group's scratch memory",
            Passing::Pointer(_) => "a pointer",
            Passing::Image(..) => "an image",
            Passing::Sampler => "a sampler",
        };
        let usual = self.usual_type(passing, writes);
        format!(", {what}, which `{written}` cannot stand for. Use `{usual}` here.")
    }

    /// Returns the end of the error message if `host` cannot be the type that a parameter holds or points
    /// to.
    fn type_difference(&self, passing: &Passing, host: &HostType) -> Option<String> {
        let device = passing.element()?;
        let written = &host.spelling;
        let wanted = self.types.host_name(device);
        let known = match &host.kind {
            HostKind::Known(known) if !self.may_match(device, known) => known,
            HostKind::Known(_) | HostKind::Unknown => return None,
            _ => {
                return Some(format!(
                    ", but `{written}` cannot cross to it. Use `{wanted}` here."
                ));
            }
        };
        let size = |ty| self.types.size_and_align(ty).map(|(size, _)| size);
        let theirs = match (size(device), passing) {
            (Some(size), Passing::Pointer(_)) => format!(", with {size}-byte elements"),
            (Some(size), _) => format!(", of {}", counted(size, "byte")),
            (None, _) => String::new(),
        };
        let ours = match size(known) {
            Some(ours) if Some(ours) == size(device) => "another type of that size".to_owned(),
            Some(ours) if !theirs.is_empty() => counted(ours, "byte"),
            Some(_) => format!("not every `{wanted}`"),
            None => "a generic that may be another type".to_owned(),
        };
        let fix = match device.element() {
            Type::Record(_) => format!("a struct with the fields of `{wanted}`"),
            _ => format!("`{wanted}`"),
        };
        let other = self.types.device_name(known);
        Some(format!(
            "{theirs}, but `{written}` is {ours}. Use {fix} here, or `{other}` in the {}.",
            self.noun
        ))
    }

    /// Returns whether two types may be equal, as far as can be told from the Rust type's syntax alone.
    fn may_match(&self, device: &Type, host: &Type) -> bool {
        match (device, host) {
            (Type::Void | Type::Host(_), _) => true,
            // A struct of the user's may be called `Float3`, and a generic may be a struct.
            (Type::Record(_), Type::Vector(..) | Type::Generic(_)) => true,
            (Type::Array(theirs, m), Type::Array(ours, n)) => {
                m == n && self.may_match(theirs, ours)
            }
            (_, Type::Scalar(scalar)) => self.types.scalar_of(device) == Some(*scalar),
            _ => device == host,
        }
    }

    /// Returns the error message for a function that declares too many or too few parameters.
    fn wrong_count_message(&self, declared: &[Declared]) -> String {
        let count = declared.len();
        let wanted = self.parameters.len();
        let fix = if count > wanted {
            let unknown = declared.iter().filter(|d| d.namesake.is_none());
            let names: Vec<_> = unknown.map(|d| format!("`{}`", d.name)).collect();
            if declared
                .iter()
                .take(2)
                .any(|d| d.name == "queue" || d.name == "grid")
            {
                "Declare the kernel's only: the queue and the grid are added.".to_owned()
            } else if names.len() == count - wanted {
                format!("Remove {}.", names.join(" and "))
            } else {
                format!("Declare one for each of the {}'s, in order.", self.noun)
            }
        } else {
            let spell = |Parameter { name, passing, .. }: &Parameter| match passing {
                Ok(p) => format!("`{name}: {}`", self.usual_type(p, p.writes(false))),
                Err(_) => format!("`{name}`"),
            };
            let missing = (0..wanted).filter(|&i| declared.iter().all(|d| d.namesake != Some(i)));
            let missing: Vec<_> = missing.map(|i| spell(&self.parameters[i])).collect();
            let last = &missing[missing.len().saturating_sub(wanted - count)..];
            format!("Add {}.", last.join(" and "))
        };
        let noun = self.noun;
        let name = self.name;
        let text = self.text;
        let takes = counted(wanted, "parameter");
        format!(
            "{noun} `{name}` takes {takes}, but this function declares {count}. {fix} The {noun} is `{text}`."
        )
    }

    /// Returns the error message for a parameter at `position` whose name the kernel has at `namesake`.
    fn misplaced_message(&self, ours: &Declared, position: usize, namesake: usize) -> String {
        let order: Vec<_> = self.parameters.iter().map(|p| &*p.name).collect();
        format!(
            "{}, as parameter {}, but `{}: {}` stands there, which is the {}'s parameter {}. \
             Parameters match by position: order them as `{}`.",
            self.introduce(&self.parameters[position]),
            position + 1,
            ours.name,
            ours.ty.spelling,
            self.noun,
            namesake + 1,
            order.join(", ")
        )
    }
}
