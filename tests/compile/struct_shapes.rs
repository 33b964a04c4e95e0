//! Random structs, declared in OpenCL C, in Rust, and in both.

use crate::scratch;
use clbind_tests::Scratch;
use fastrand::Rng;

const SHAPES: usize = 240;
const SCALARS: [(&str, &str); 10] = [
    ("char", "i8"),
    ("uchar", "u8"),
    ("short", "i16"),
    ("ushort", "u16"),
    ("int", "i32"),
    ("uint", "u32"),
    ("long", "i64"),
    ("ulong", "u64"),
    ("float", "f32"),
    ("double", "f64"),
];

#[derive(Clone, PartialEq)]
enum Type {
    Scalar(usize),
    Vector(usize, u8),
    Array(Box<Type>, usize),
    Struct(usize),
}

#[derive(Clone, Copy, PartialEq)]
enum Repr {
    Plain,
    Packed(u8),
    Aligned(u8),
}

#[derive(Clone)]
struct Shape {
    fields: Vec<(String, Type)>,
    repr: Repr,
}

/// Only the first shapes are nested, which keeps sizes small. They are never `Aligned`, as Rust
/// allows no such field in a packed struct.
const NESTABLE: usize = 16;

fn random_type(random: &mut Rng, earlier: usize, may_be_array: bool) -> Type {
    match random.u8(..10) {
        0..2 if may_be_array => Type::Array(
            Box::new(random_type(
                random,
                earlier,
                earlier.is_multiple_of(3) && random.clone().bool(),
            )),
            random.usize(1..4),
        ),
        2 if earlier > 0 => Type::Struct(random.usize(..earlier.min(NESTABLE))),
        3..6 => Type::Vector(random.usize(..10), [2, 3, 3, 4, 8, 16][random.usize(..6)]),
        _ => Type::Scalar(random.usize(..10)),
    }
}

fn shapes() -> Vec<Shape> {
    let mut random = Rng::with_seed(7);
    let shape = |index| Shape {
        repr: match random.u8(..8) {
            0 | 1 => Repr::Packed(1 << random.u8(..3)),
            2 if index >= NESTABLE => Repr::Aligned(8 << random.u8(..5)),
            _ => Repr::Plain,
        },
        fields: (0..random.usize(1..6))
            .map(|i| (format!("f{i}"), random_type(&mut random, index, true)))
            .collect(),
    };
    (0..SHAPES).map(shape).collect()
}

impl Type {
    fn c(&self, name: &str) -> String {
        match self {
            Self::Scalar(s) => format!("{} {name}", SCALARS[*s].0),
            Self::Vector(s, lanes) => format!("{}{lanes} {name}", SCALARS[*s].0),
            Self::Array(element, len) => element.c(&format!("{name}[{len}]")),
            Self::Struct(index) => format!("S{index} {name}"),
        }
    }

    fn rust(&self) -> String {
        match self {
            Self::Scalar(s) => SCALARS[*s].1.to_owned(),
            Self::Vector(s, lanes) => format!("clbind::Vector{lanes}::<{}>", SCALARS[*s].1),
            Self::Array(element, len) => format!("[{}; {len}]", element.rust()),
            Self::Struct(index) => format!("S{index}"),
        }
    }

    /// The path to each number and vector inside, with its type.
    fn leaves<'a>(&'a self, shapes: &'a [Shape], path: String) -> Vec<(String, &'a Self)> {
        match self {
            Self::Array(element, len) => (0..*len)
                .flat_map(|i| element.leaves(shapes, format!("{path}[{i}]")))
                .collect(),
            Self::Struct(index) => {
                let fields = shapes[*index].fields.iter();
                fields
                    .flat_map(|(name, ty)| ty.leaves(shapes, format!("{path}.{name}")))
                    .collect()
            }
            _ => vec![(path, self)],
        }
    }
}

impl Shape {
    fn c(&self, index: usize) -> String {
        let fields: String = self
            .fields
            .iter()
            .map(|(name, ty)| ty.c(name) + "; ")
            .collect();
        let declare =
            |attribute: &str| format!("typedef struct {attribute} {{ {fields}}} S{index};\n");
        match self.repr {
            Repr::Plain => declare(""),
            Repr::Packed(1) => declare("__attribute__((packed))"),
            Repr::Packed(n) => format!(
                "#pragma pack(push, {n})\n{}#pragma pack(pop)\n",
                declare("")
            ),
            Repr::Aligned(n) => declare(&format!("__attribute__((aligned({n})))")),
        }
    }

    fn rust(&self, name: &str) -> String {
        let fields: String = self
            .fields
            .iter()
            .map(|(name, ty)| format!("pub {name}: {}, ", ty.rust()))
            .collect();
        let repr = match self.repr {
            Repr::Plain => String::new(),
            Repr::Packed(n) => format!("packed({n})"),
            Repr::Aligned(n) => format!("align({n})"),
        };
        format!(
            "#[derive(Clone, Copy, clbind::DeviceType)] #[repr(C, {repr})] pub struct {name} {{ {fields}}}"
        )
    }
}

/// Kernels that write each leaf of the second of two structs, so that sizes count too, and the
/// Rust that reads them back.
fn writers(shapes: &[Shape]) -> (String, String) {
    let (mut kernels, mut checks) = (String::new(), String::new());
    for (number, group) in Vec::from_iter(0..SHAPES).chunks(20).enumerate() {
        let list =
            |each: fn(&usize) -> String| group.iter().map(each).collect::<Vec<_>>().join(", ");
        kernels += &format!(
            "kernel void k{number}({}) {{\n",
            list(|i| format!("global S{i} *s{i}"))
        );
        checks += &format!(
            "(|| -> clbind::Result<()> {{ let ({},) = ({},); unsafe {{ k{number}(queue, 1, {}) }}?;\n",
            list(|i| format!("mut s{i}")),
            list(|i| format!("queue.zeros::<S{i}>(2)?")),
            list(|i| format!("&mut s{i}"))
        );
        for &i in group {
            checks += &format!("let s{i} = s{i}.to_vec()?;\n");
            for (position, (path, ty)) in Type::Struct(i)
                .leaves(shapes, format!("s{i}[1]"))
                .iter()
                .enumerate()
            {
                let value = 1 + position % 100;
                kernels += &format!("{path} = ({})({value});\n", ty.c(""));
                let expected = match ty {
                    Type::Vector(..) => format!("{}::splat({value} as _)", ty.rust()),
                    _ => format!("{value} as {}", ty.rust()),
                };
                checks += &format!("same({path}, {expected});\n");
            }
        }
        kernels += "}\n";
        checks += "Ok(()) })()?;\n";
    }
    (kernels, checks)
}

fn c_declarations(shapes: &[Shape]) -> String {
    shapes
        .iter()
        .enumerate()
        .map(|(i, shape)| shape.c(i))
        .collect()
}

fn rust_declarations(shapes: &[Shape]) -> String {
    shapes
        .iter()
        .enumerate()
        .map(|(i, shape)| shape.rust(&format!("S{i}")) + " ")
        .collect()
}

#[test]
fn every_field_arrives_whichever_side_declares_it() {
    let (shapes, project) = (shapes(), scratch("shapes"));
    let (kernels, checks) = writers(&shapes);
    project.write("types.cl", c_declarations(&shapes));
    project.write("kernels.cl", kernels);
    let names = Vec::from_iter((0..SHAPES).map(|i| format!("S{i}"))).join(", ");
    let run = format!("pub fn run(queue: &Queue) -> Result<()> {{ {checks} Ok(()) }}");
    let both = r#"file = ["types.cl", "kernels.cl"], options = "-Werror""#;
    let main = format!(
        r#"{}
        #[clbind::kernel({both})] mod in_c {{ {run} }}
        #[clbind::kernel(file = "kernels.cl", types({names}), options = "-Werror")] mod in_rust {{ {run} }}
        #[clbind::kernel({both})] mod in_both {{ use super::{{{names}}}; }}

        #[track_caller]
        fn same<T: PartialEq + std::fmt::Debug>(found: T, expected: T) {{ assert_eq!(found, expected); }}

        fn main() -> clbind::Result<()> {{
            let queue = clbind::Queue::new()?;
            in_c::run(&queue)?;
            in_rust::run(&queue)?;
            in_both::program(&queue)?;
            Ok(print!("done"))
        }}"#,
        rust_declarations(&shapes)
    );
    project.write("src/main.rs", main);
    assert_eq!(Scratch::succeeds(&mut project.cargo("run")), "done");
}

/// One change to one field, of a kind that `index` picks.
fn changed(shape: &Shape, index: usize, random: &mut Rng) -> Shape {
    let mut shape = shape.clone();
    let (at, fields) = (random.usize(..shape.fields.len()), &mut shape.fields);
    match (index % 6, fields[at].1.clone()) {
        (0, _) => fields[at].0 += "x",
        (1, _) if fields.len() > 1 => drop(fields.remove(at)),
        (2, _) => fields.insert(at + random.usize(..2), ("extra".into(), Type::Scalar(1))),
        (3, _) if at > 0 => fields.swap(at - 1, at),
        // Mostly a type of the same size.
        (4, Type::Scalar(s)) => fields[at].1 = Type::Scalar(s ^ 1),
        (4, Type::Vector(s, lanes)) => fields[at].1 = Type::Vector(s ^ 1, lanes),
        (_, Type::Vector(s, 3)) => fields[at].1 = Type::Vector(s, 4),
        (_, Type::Vector(s, lanes)) => {
            fields[at].1 = Type::Array(Box::new(Type::Scalar(s)), lanes.into())
        }
        (_, Type::Array(element, len)) => fields[at].1 = Type::Array(element, len + 1),
        (_, other) => fields[at].1 = Type::Array(Box::new(other), 1),
    }
    shape
}

#[test]
fn each_change_to_one_field_is_refused() {
    let (shapes, project, mut random) = (shapes(), scratch("changed-shapes"), Rng::with_seed(8));
    let kernels = (0..SHAPES).map(|i| format!("kernel void k{i}(global S{i} *s) {{}}\n"));
    project.write(
        "k.cl",
        c_declarations(&shapes) + &kernels.collect::<String>(),
    );
    let structs = shapes
        .iter()
        .enumerate()
        .map(|(i, s)| changed(s, i, &mut random).rust(&format!("Changed{i}")));
    let functions = (0..SHAPES).map(|i| format!("unsafe fn k{i}(s: &mut [Changed{i}]);\n"));
    let main = format!(
        "{} {} #[clbind::kernel(file = \"k.cl\")] unsafe extern \"OpenCL\" {{\n{}}} fn main() {{}}",
        rust_declarations(&shapes),
        structs.collect::<String>(),
        functions.collect::<String>()
    );
    project.write("src/main.rs", main);
    let errors = Scratch::fails(&mut project.cargo("check --message-format short"));
    for i in 0..SHAPES {
        let expected = format!("but `&mut [Changed{i}]` differs at `S{i}.");
        assert!(
            errors.contains(&expected),
            "{expected} is missing from:\n{errors}"
        );
    }
    assert!(errors.contains(&format!("due to {SHAPES} previous errors")));
}
