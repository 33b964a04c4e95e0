//! Reading a source, and showing what was read in few words.

use clbind_model::{Diagnostic, Layout, Length, Names, Passing, Scalar, Type};
use clbind_syntax::{Define, FileSystem, Input, OpenKind, OpenName, Request, Standard, Unit};

pub fn request(text: &str) -> Request {
    let (name, text, folder) = ("test.cl".into(), text.into(), "/nowhere".into());
    Request {
        inputs: vec![Input::Text { name, text, folder }],
        ..Request::default()
    }
}

pub fn in_version(standard: Standard, text: &str) -> Request {
    Request {
        standard,
        ..request(text)
    }
}

/// With the type generic `T`, the const generic `N`, the launch-time `R` and the host type `Host`.
pub fn generic(text: &str) -> Request {
    let open = [
        ("T", OpenKind::Type),
        ("N", OpenKind::Constant),
        ("R", OpenKind::Runtime),
    ];
    Request {
        open_names: open
            .map(|(name, kind)| OpenName {
                name: name.into(),
                kind,
            })
            .into(),
        host_types: vec!["Host".into()],
        ..request(text)
    }
}

/// With the check of bodies, and `T` bounded to these types if there are any.
pub fn checking(text: &str, types: &[Scalar]) -> Request {
    let mut request = if types.is_empty() {
        request(text)
    } else {
        generic(text)
    };
    request.host_types.clear();
    request
        .bounds
        .extend((!types.is_empty()).then(|| ("T".into(), types.into())));
    Request {
        checks_bodies: true,
        ..request
    }
}

pub const FLOATS: &[Scalar] = &[Scalar::Float, Scalar::Half, Scalar::Double];

pub fn define(head: &str, text: &str) -> Define {
    Define {
        head: head.into(),
        text: text.into(),
    }
}

pub fn read(request: &Request) -> Result<Unit, Box<Diagnostic>> {
    clbind_syntax::read(request, &FileSystem::default())
}

#[track_caller]
pub fn unit(request: &Request) -> Unit {
    match read(request) {
        Ok(unit) => unit,
        Err(failure) => panic!("{}", failure),
    }
}

#[track_caller]
pub fn failure(request: &Request) -> Diagnostic {
    match read(request) {
        Ok(unit) => panic!("it was read, as {}", outline(&unit)),
        Err(failure) => *failure,
    }
}

/// The first problem of any kernel.
#[track_caller]
pub fn problem(request: &Request) -> Diagnostic {
    let unit = unit(request);
    let mut problems = unit.kernels.iter().flat_map(|kernel| kernel.all_errors());
    problems.next().expect("a problem").clone()
}

/// What `text` expands to after the lines `ahead`, with a space between tokens.
#[track_caller]
pub fn expand(ahead: &str, text: &str) -> String {
    body(&request(&format!(
        "{ahead}\nkernel void k() {{\n{text}\n}}"
    )))
}

/// The tokens of the last kernel's body.
#[track_caller]
pub fn body(request: &Request) -> String {
    let kernel = unit(request).kernels.pop().expect("a kernel");
    kernel.body.spellings().collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn kernels(request: &Request) -> String {
    outline(&unit(request))
}

/// Each kernel with its resolved parameters: `k(x: Global const float *, n: uint)`.
pub fn outline(unit: &Unit) -> String {
    let kernels = unit.kernels.iter().map(|kernel| {
        let parameters = kernel.parameters.iter();
        let parameters: Vec<_> = parameters
            .map(|p| format!("{}: {}", p.name, kind(unit, &p.passing)))
            .collect();
        let problems: String = kernel
            .errors
            .iter()
            .map(|p| format!(" {:?}", p.kind))
            .collect();
        format!("{}({}){problems}", kernel.name, parameters.join(", "))
    });
    kernels.collect::<Vec<_>>().join("; ")
}

/// Each record with its size, alignment and offsets: `S 8/4 { c: char @0, i: int @4 }`.
pub fn records(unit: &Unit) -> Vec<String> {
    let records = unit.types.records.iter().map(|record| {
        let (head, offsets) = match &record.layout {
            Layout::Fixed {
                size,
                align,
                offsets,
            } => (format!("{size}/{align}"), &offsets[..]),
            Layout::Open { pack, min_align } => (format!("{pack:?}/{min_align:?}"), &[][..]),
        };
        let fields = record.fields.iter().enumerate().map(|(index, field)| {
            let offset = offsets
                .get(index)
                .map(|at| format!(" @{at}"))
                .unwrap_or_default();
            format!(
                "{}: {}{offset}",
                field.name.as_deref().unwrap_or("_"),
                ty(unit, &field.ty)
            )
        });
        format!(
            "{} {head} {{ {} }}",
            name(&record.names),
            fields.collect::<Vec<_>>().join(", ")
        )
    });
    records.collect()
}

fn kind(unit: &Unit, kind: &Result<Passing, Box<Diagnostic>>) -> String {
    match kind {
        Ok(Passing::Value(value)) => ty(unit, value),
        Ok(Passing::Pointer(pointer)) => {
            let constant = if pointer.is_const { "const " } else { "" };
            let volatile = if pointer.is_volatile { "volatile " } else { "" };
            format!(
                "{:?} {constant}{volatile}{} *",
                pointer.space,
                ty(unit, &pointer.element)
            )
        }
        Ok(Passing::Image(kind, access)) => format!("{access:?} {}", kind.name()),
        Ok(Passing::Sampler) => "sampler".into(),
        Err(problem) => format!("{:?}", problem.kind),
    }
}

fn ty(unit: &Unit, shown: &Type) -> String {
    match shown {
        Type::Void => "void".into(),
        Type::Scalar(scalar) => scalar.name().into(),
        Type::Vector(scalar, lanes) => format!("{}{lanes}", scalar.name()),
        Type::Spelled(name, scalar) => format!("{name} as {}", scalar.name()),
        Type::Pointer(_) => "address".into(),
        Type::Array(element, Length::Fixed(length)) => format!("[{}; {length}]", ty(unit, element)),
        Type::Array(element, Length::Generic(length)) => {
            format!("[{}; {length}]", ty(unit, element))
        }
        Type::Record(index) => name(&unit.types.records[*index].names).into(),
        Type::Enum(index) => name(&unit.types.enums[*index].names).into(),
        Type::Generic(name) => format!("<{name}>"),
        Type::Host(name) => format!("host {name}"),
        _ => panic!("{shown:?} does not cross"),
    }
}

fn name(names: &Names) -> &str {
    names
        .tag
        .as_ref()
        .or(names.typedefs.first())
        .map_or("_", String::as_str)
}
