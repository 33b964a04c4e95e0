//! Random structs, unions and enums. Clang must accept assertions of all that was read of them.

use crate::clang;
use crate::reading::{request, unit};
use clbind_model::{Layout, Scalar};
use fastrand::Rng;

struct Generator {
    rng: Rng,
    /// Small types that later ones may hold.
    types: Vec<String>,
    /// Types that a typedef has aligned, which no array may hold.
    aligned_types: Vec<String>,
    constants: Vec<String>,
    fields: usize,
}

impl Generator {
    fn any(&mut self, list: &str) -> String {
        self.rng
            .choice(list.split('|').collect::<Vec<_>>())
            .unwrap()
            .to_owned()
    }

    fn attribute(&mut self) -> String {
        match self.rng.u8(..10) {
            0 => "__attribute__((packed))".into(),
            1 => format!("__attribute__((aligned({})))", 1 << self.rng.u8(..7)),
            2 => self.any("__attribute__((aligned))|__attribute__((__packed__, __aligned__(2)))||"),
            _ => String::new(),
        }
    }

    fn ty(&mut self) -> String {
        let scalar = self.rng.choice(Scalar::ALL).unwrap().name();
        match self.rng.u8(..8) {
            0 | 1 if !self.types.is_empty() => self.rng.choice(&self.types).unwrap().clone(),
            2 => format!("{scalar}{}", self.rng.choice(Scalar::WIDTHS).unwrap()),
            3 => self.any("bool|size_t|signed char|long unsigned int|short int|unsigned"),
            _ => scalar.into(),
        }
    }

    fn constant(&mut self, depth: u32) -> String {
        if depth == 0 {
            return match self.rng.u8(..6) {
                0 => format!("{}({})", self.any("sizeof|__alignof__"), self.ty()),
                1 if !self.constants.is_empty() => self.rng.choice(&self.constants).unwrap().clone(),
                _ => self.any("0|1|3|200|-7|5u|9L|'z'|0x80000000|2147483648|vec_step(int3)|(int)2.5f|sizeof 1L"),
            };
        }
        let [a, b, c] = [(); 3].map(|()| self.constant(depth - 1));
        match self.rng.u8(..6) {
            0 => format!("({}) {a}", self.any("char|uchar|short|uint|long|bool")),
            1 => format!("({a} ? {b} : {c})"),
            2 => format!("({a} {} {})", self.any("/|%|>>"), self.rng.u8(1..40)),
            3 => format!("{} {a}", self.any("~|!")),
            _ => format!("({a} {} {b})", self.any("+|-|&|^|<|==|&&")),
        }
    }

    fn field(&mut self, depth: u32) -> String {
        self.fields += 1;
        let name = format!("f{}", self.fields);
        let (before, after) = (self.attribute(), self.attribute());
        match self.rng.u8(..12) {
            0 if depth > 0 => format!("{};", self.record("", depth - 1)),
            1 if depth > 0 => format!("{} {name};", self.record("", depth - 1)),
            2 => format!(
                "{} {name}[({} & 3) + 1][2] {after};",
                self.ty(),
                self.constant(2)
            ),
            3 => format!("global {} *{name} {after};", self.ty()),
            4 if !self.aligned_types.is_empty() => {
                format!(
                    "{} {name} {after};",
                    self.rng.choice(&self.aligned_types).unwrap()
                )
            }
            5 => format!("{before} {} {name}, {name}b {after};", self.ty()),
            _ => format!("{} {name};", self.ty()),
        }
    }

    fn record(&mut self, tag: &str, depth: u32) -> String {
        let fields: Vec<_> = (0..self.rng.u8(1..6)).map(|_| self.field(depth)).collect();
        let keyword = self.any("struct|struct|union");
        format!(
            "{keyword} {} {tag} {{ {} }} {}",
            self.attribute(),
            fields.join(" "),
            self.attribute()
        )
    }

    fn enumeration(&mut self, name: &str) -> String {
        // The mask keeps a constant from needing all 64 bits, which no enum with a negative one has.
        let [first, second] = [(); 2].map(|()| format!("(long){} % 0x200000000", self.constant(2)));
        let last = self.constant(1);
        self.constants
            .extend([format!("{name}_a"), format!("{name}_d")]);
        let packed = self.any("__attribute__((packed))||");
        format!(
            "enum {packed} {{ {name}_a = {first}, {name}_b = {second} & 63, {name}_c, {name}_d = (uint){last} }}"
        )
    }

    /// A typedef, and a kernel that takes it.
    fn declaration(&mut self, name: &str) -> String {
        let pragma = self.any(
            "#pragma pack(push, 1)|#pragma pack(push, named, 4)|_Pragma(\"pack(2)\")|#pragma pack()|\
             #pragma pack()|#pragma pack(pop)|#pragma pack(pop, named)|#pragma pack(push)|||",
        );
        let ty = match self.rng.u8(..8) {
            0 => {
                self.aligned_types.push(name.to_owned());
                let (ty, align) = (self.ty(), 1 << self.rng.u8(..6));
                return format!("typedef {ty} {name} __attribute__((aligned({align})));\n");
            }
            1 | 2 => self.enumeration(name),
            _ => self.record(&format!("{name}_tag"), 2),
        };
        if self.types.len() < 30 {
            self.types.push(name.to_owned());
        }
        format!("{pragma}\ntypedef {ty} {name};\nkernel void k_{name}(global {name} *p) {{}}\n")
    }
}

#[test]
fn layouts_are_those_of_clang() {
    for seed in 0..4 {
        let rng = Rng::with_seed(seed);
        let mut generator = Generator {
            rng,
            types: Vec::new(),
            aligned_types: Vec::new(),
            constants: Vec::new(),
            fields: 0,
        };
        let mut text = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n".to_owned();
        text.extend((0..250).map(|index| generator.declaration(&format!("t{index}"))));
        let unit = unit(&request(&text));
        for kernel in &unit.kernels {
            if let Err(problem) = &kernel.parameters[0].passing {
                panic!("{}", problem);
            }
        }
        let mut claims = Vec::new();
        for record in &unit.types.records {
            let (
                Some(name),
                Layout::Fixed {
                    size,
                    align,
                    offsets,
                },
            ) = (record.names.typedefs.first(), &record.layout)
            else {
                continue;
            };
            claims.push(format!(
                "sizeof({name}) == {size} && __alignof__({name}) == {align}"
            ));
            for (field, offset) in record.fields.iter().zip(offsets) {
                claims.extend(
                    field
                        .name
                        .iter()
                        .map(|field| format!("__builtin_offsetof({name}, {field}) == {offset}")),
                );
            }
        }
        for enumeration in &unit.types.enums {
            let (name, integer) = (&enumeration.names.typedefs[0], enumeration.integer.name());
            claims.push(format!(
                "sizeof({name}) == sizeof({integer}) && ({name})-1 == ({integer})-1"
            ));
            claims.extend(
                enumeration
                    .constants
                    .iter()
                    .map(|(name, value)| format!("{name} == {value}L")),
            );
        }
        assert!(claims.len() > 500);
        text.extend(
            claims
                .iter()
                .map(|claim| format!("_Static_assert({claim}, \"\");\n")),
        );
        let verdict = clang::run_alone(&text, &["-fsyntax-only", "-w"]);
        assert!(verdict.is_accepted, "seed {seed}: {}", verdict.errors);
    }
}
