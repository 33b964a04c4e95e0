//! The definitions from `helpers.cl`, `group_loops.cl` and `instruments.cl` that a program uses.

use crate::ir::{Module, Numeric, PACKED_OFFSET_BITS, Pointer, sampler};
use clbind_model::Number;
use clbind_model::checks::{FAR_OFFSET, RECORD_WORDS};
use clbind_syntax::Binary;
use rustc_hash::FxHashSet;

use super::types::space_keyword;

const SECTIONS: &str = concat!(
    include_str!("helpers.cl"),
    include_str!("group_loops.cl"),
    include_str!("instruments.cl")
);
const SECTION_START: &str = "// section: ";

/// Returns the code of a section, without its comments and after an empty line.
pub(super) fn section(name: &str) -> String {
    let start = format!("{SECTION_START}{name}");
    let lines = SECTIONS.lines().skip_while(|line| *line != start).skip(1);
    let lines = lines.take_while(|line| !line.starts_with(SECTION_START));
    let code = lines.filter(|line| !line.is_empty() && !line.starts_with("//"));
    format!("\n{}\n", Vec::from_iter(code).join("\n"))
}

/// Each method returns the name of a helper, and defines it at its first use.
pub(super) struct Helpers {
    /// Whether the program runs its work-groups as loops.
    runs_groups: bool,
    records_at_once: bool,
    /// The definitions, each after those that it uses.
    pub text: String,
    defined: FxHashSet<String>,
}

impl Helpers {
    pub(super) fn new(module: &Module) -> Self {
        Self {
            runs_groups: module.group_loops().is_some(),
            records_at_once: module.records_at_once(),
            text: String::new(),
            defined: FxHashSet::default(),
        }
    }

    /// Defines `clbind_{name}` from the named section, unless it is defined already, and returns that
    /// name. Each of `words` is a placeholder in the section, with the text that replaces it.
    pub(super) fn define(&mut self, section: &str, name: &str, words: &[(&str, &str)]) -> String {
        let name = format!("clbind_{name}");
        if !self.defined.insert(name.clone()) {
            return name;
        }
        let mut text = self::section(section).replace("$NAME", &name);
        for (word, replacement) in words {
            text = text.replace(word, replacement);
        }
        self.text += &text;
        name
    }

    /// Returns `clbind_{name}`, if that is defined.
    pub(super) fn defined(&self, name: &str) -> Option<String> {
        self.defined.get(&format!("clbind_{name}")).cloned()
    }

    pub(super) fn pointer_type(&mut self, pointer: Pointer) -> String {
        let unit = pointer.unit.to_string();
        let name = format!("{}_{unit}_pointer", pointer.space.name());
        let words = [("$SPACE", space_keyword(pointer.space)), ("$TYPE", &unit)];
        self.define("pointer", &name, &words)
    }

    pub(super) fn expect(&mut self) -> String {
        let section = if self.runs_groups {
            "expect_in_group"
        } else if self.records_at_once {
            "expect_and_record"
        } else {
            "expect"
        };
        self.define(section, "expect", &[("$WORDS", &RECORD_WORDS.to_string())])
    }

    pub(super) fn check_bounds(&mut self) -> String {
        self.expect();
        self.define("check_bounds", "check_bounds", &[])
    }

    pub(super) fn scale(&mut self) -> String {
        self.define("scale", "scale", &[("$FAR", &format!("{FAR_OFFSET:#x}UL"))])
    }

    pub(super) fn pack(&mut self) -> String {
        self.define(
            "pack",
            "pack",
            &[("$BITS", &PACKED_OFFSET_BITS.to_string())],
        )
    }

    pub(super) fn record_fault(&mut self, attribute: &str) -> String {
        self.define(
            "record_fault",
            "record_fault",
            &[
                ("$WORDS", &RECORD_WORDS.to_string()),
                ("$ATTRIBUTE", attribute),
            ],
        )
    }

    /// Defines a helper for integers of the type `ty`, whose name ends in that type.
    pub(super) fn for_integers(
        &mut self,
        section: &str,
        name: &str,
        ty: Numeric,
        more_words: &[(&str, &str)],
    ) -> String {
        let own = ty.to_string();
        let mask = ty.comparison().to_string();
        let unsigned = ty.unsigned().to_string();
        let words = [("$TYPE", &*own), ("$MASK", &mask), ("$UNSIGNED", &unsigned)];
        self.define(
            section,
            &format!("{name}_{ty}"),
            &[&words, more_words].concat(),
        )
    }

    fn lacks_quotient(&mut self, ty: Numeric) -> String {
        let least = Number {
            scalar: ty.scalar,
            bits: Number::range(ty.scalar).0 as u64,
        };
        let section = match ty.is_signed() {
            true => "lacks_quotient_signed",
            false => "lacks_quotient_unsigned",
        };
        self.for_integers(
            section,
            "lacks_quotient",
            ty,
            &[("$LEAST", &least.to_string())],
        )
    }

    pub(super) fn check_quotient(&mut self, ty: Numeric) -> String {
        self.expect();
        let lacks_quotient = self.lacks_quotient(ty);
        let any = if ty.is_vector() { "any" } else { "" };
        let words = [("$LACKS_QUOTIENT", &*lacks_quotient), ("$ANY", any)];
        self.for_integers("check_quotient", "check_quotient", ty, &words)
    }

    /// The helper for `/` or `%` that has a result for all operands.
    pub(super) fn divide(&mut self, operator: Binary, ty: Numeric) -> String {
        let lacks_quotient = self.lacks_quotient(ty);
        let name = if operator == Binary::Divide {
            "quotient"
        } else {
            "remainder"
        };
        let words = [
            ("$LACKS_QUOTIENT", &*lacks_quotient),
            ("$OPERATOR", operator.sign()),
        ];
        self.for_integers("divide", name, ty, &words)
    }

    pub(super) fn sampler(&mut self, flags: u8) -> String {
        let normalized = if flags & sampler::NORMALIZED == 0 {
            "FALSE"
        } else {
            "TRUE"
        };
        let filter = if flags & sampler::LINEAR == 0 {
            "NEAREST"
        } else {
            "LINEAR"
        };
        let addressing = match flags & sampler::ADDRESSING {
            sampler::CLAMP_TO_EDGE => "CLAMP_TO_EDGE",
            sampler::CLAMP => "CLAMP",
            sampler::REPEAT => "REPEAT",
            sampler::MIRRORED_REPEAT => "MIRRORED_REPEAT",
            _ => "NONE",
        };
        let words = [
            ("$NORMALIZED", normalized),
            ("$ADDRESSING", addressing),
            ("$FILTER", filter),
        ];
        self.define("sampler", &format!("sampler_{flags}"), &words)
    }
}
