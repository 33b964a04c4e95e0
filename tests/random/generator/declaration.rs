//! A kernel's variables, structs and helpers.

use super::{Array, BYTES_PER_ITEM, Generator, INTS_PER_ITEM, Number, TILE_PER_ITEM, Variable};

/// A part of a struct, by its path from that struct.
enum Part {
    Number(String, Number),
    /// A `bool` or an enum, with a value for it.
    Limited(String, &'static str),
    Array(String, Number, usize),
}

impl Part {
    fn inside(mut self, outer: &str) -> Self {
        let (Self::Number(path, _) | Self::Limited(path, _) | Self::Array(path, ..)) = &mut self;
        *path = format!("{outer}.{path}");
        self
    }
}

impl Generator {
    /// Declares the kernel's own variables, and notes them and its arguments for later use.
    pub(super) fn declarations(&mut self) -> String {
        self.note_arguments();
        for _ in 0..self.rng.usize(1..4) {
            self.define_helper();
        }
        let mut text = String::new();
        for ty in [Number::INT, Number::FLOAT] {
            text += &self.declare_variable(ty);
        }
        for _ in 0..self.rng.usize(1..5) {
            let ty = Number::random(&mut self.rng);
            text += &self.declare_variable(ty);
        }
        text += &self.declare_array();
        text + &self.declare_structs()
    }

    fn note_arguments(&mut self) {
        for (name, scalar) in [("a", "int"), ("b", "int"), ("c", "long")] {
            self.variables.push(Variable {
                path: name.into(),
                ty: Number::scalar(scalar),
                is_assignable: false,
            });
        }
        // A valid kernel sees `bytes` as one type only, which keeps C's rule on aliases. The type has no
        // padding and no NaN, whose bits would be unspecified.
        let viewed = loop {
            let ty = Number::random(&mut self.rng);
            if !ty.is_float() && ty.lanes != 3 {
                break ty;
            }
        };
        let viewed_len = BYTES_PER_ITEM / (viewed.scalar_bytes() * viewed.lanes);
        let arrays = [
            ("x".into(), Number::INT, INTS_PER_ITEM),
            ("tile".into(), Number::INT, TILE_PER_ITEM),
            ("own".into(), Number::INT, 4),
            (format!("((global {viewed} *)bytes)"), viewed, viewed_len),
        ];
        for (start, element, len) in arrays {
            self.arrays.push(Array {
                start,
                element,
                len,
                is_whole_object: true,
            });
        }
    }

    fn volatile(&mut self) -> &'static str {
        if self.one_in(5) { "volatile " } else { "" }
    }

    /// A value that the prover can follow, so that a mistake of the prover's can show.
    fn initial_value(&mut self, ty: Number) -> String {
        let lanes = (0..ty.lanes).map(|_| match ty.is_float() {
            true => format!(
                "{} * 0.37f + 0.1f",
                self.pick(&["(a & 255)", "(b & 15)", "x[3]"])
            ),
            false => self
                .pick(&["a", "a", "b", "c", "0", "0", "1", "3"])
                .to_owned(),
        });
        let lanes = Vec::from_iter(lanes.map(|lane| format!("({})({lane})", ty.scalar)));
        format!("({ty})({})", lanes.join(", "))
    }

    fn declare_variable(&mut self, ty: Number) -> String {
        let name = self.fresh_name("v");
        let text = format!(
            "{}{ty} {name} = {};\n",
            self.volatile(),
            self.initial_value(ty)
        );
        self.variables.push(Variable {
            path: name,
            ty,
            is_assignable: true,
        });
        text
    }

    fn declare_array(&mut self) -> String {
        let name = self.fresh_name("row");
        let element = Number::random(&mut self.rng);
        let len = self.rng.usize(2..6);
        let first = self.initial_value(element);
        let text = format!(
            "{}{element} {name}[{len}] = {{ {first} }};\n",
            self.volatile()
        );
        self.arrays.push(Array {
            start: name,
            element,
            len,
            is_whole_object: true,
        });
        text
    }

    /// Declares `s` and `copy` of a new type `Record`, and `pass`, which returns its argument.
    fn declare_structs(&mut self) -> String {
        let (body, parts) = self.struct_body(1);
        self.definitions +=
            &format!("typedef {body} Record;\nRecord pass(Record r) {{ return r; }}\n");
        let mut text = String::from("Record s UNSET, copy UNSET;\n");
        for part in parts {
            match part.inside("s") {
                Part::Number(path, ty) => {
                    text += &format!("{path} = {};\n", self.initial_value(ty));
                    self.variables.push(Variable {
                        path,
                        ty,
                        is_assignable: true,
                    });
                }
                Part::Limited(path, value) => {
                    text += &format!("{path} = {value};\n");
                    self.variables.push(Variable {
                        path: format!("((int){path})"),
                        ty: Number::INT,
                        is_assignable: false,
                    });
                }
                Part::Array(start, element, len) => {
                    let value = self.initial_value(element);
                    text += &format!("for (int t = 0; t < {len}; t++) {start}[t] = {value};\n");
                    self.arrays.push(Array {
                        start,
                        element,
                        len,
                        is_whole_object: false,
                    });
                }
            }
        }
        text + "copy = s;\n"
    }

    /// A struct with fields of every kind, and the parts of it that a kernel may use.
    fn struct_body(&mut self, depth: u32) -> (String, Vec<Part>) {
        let mut text = String::from("struct { ");
        let mut parts = Vec::new();
        for _ in 0..self.rng.usize(2..7) {
            let name = self.fresh_name("f");
            let ty = Number::random(&mut self.rng);
            match self.rng.u8(..12) {
                0 | 1 => {
                    let pointer =
                        self.pick(&["global float *", "local int *", "constant char *", "int *"]);
                    text += &format!("{pointer}{name}{}; ", self.pick(&["", "", "[2]"]));
                }
                2 => {
                    let (declared, value) =
                        self.pick(&[("bool", "b"), ("Level", "a > 0 ? HIGH : LOW")]);
                    text += &format!("{declared} {name}; ");
                    parts.push(Part::Limited(name, value));
                }
                3 => {
                    let len = self.rng.usize(1..4);
                    text += &format!("{ty} {name}[{len}]; ");
                    parts.push(Part::Array(name, ty, len));
                }
                4 => {
                    text += &format!("union {{ uint word; uchar4 parts; }} {name}; ");
                    parts.push(Part::Number(format!("{name}.word"), Number::UINT));
                }
                5 if depth > 0 => {
                    let (inner, inner_parts) = self.struct_body(depth - 1);
                    text += &format!("{inner} {name}; ");
                    parts.extend(inner_parts.into_iter().map(|part| part.inside(&name)));
                }
                6..9 => {
                    text += &format!("int {name}; ");
                    parts.push(Part::Number(name, Number::INT));
                }
                _ => {
                    text += &format!("{}{ty} {name}; ", self.volatile());
                    parts.push(Part::Number(name, ty));
                }
            }
        }
        (text + "}", parts)
    }

    /// Defines a helper from a number to one of the same type. Some have an array of their own.
    fn define_helper(&mut self) {
        let name = self.fresh_name("helper");
        let ty = match self.rng.u8(..3) {
            0 => Number::INT,
            1 => Number::FLOAT,
            _ => Number::random(&mut self.rng),
        };
        let body = if ty == Number::INT {
            let len = self.pick(&[4, 4, 64, 2000]);
            format!(
                "int t[{len}]; for (int n = 0; n < {len}; n++) t[n] = n ^ v; return t[(uint)v % {len}];"
            )
        } else if ty.is_float() {
            "return v * v;".to_owned()
        } else {
            format!("v ^= ({ty})(5); return v;")
        };
        let volatile = self.volatile();
        self.definitions += &format!("{ty} {name}({volatile}{ty} v) {{ {body} }}\n");
        self.helpers.push((name, ty));
    }
}
