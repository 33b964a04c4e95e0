//! The parts of an instrumented program: its parameters, its state, and the calls of the functions in `instruments.cl`.

use super::entry::Parameter;
use super::{Emitter, helpers};
use crate::ir::{CheckId, ExpressionId, FENCE_KINDS, Instrumented, WatchedAccess};
use clbind_model::Space;
use clbind_model::checks::{ExtraParameter, RECORD_WORDS, Rank};
use clbind_model::instruments::{CELLS_IN_BLOCK, ITEM_BITS, site_bits};

/// The most bits of a clock, which are as many as a cell's word of values has room for.
const MAX_CLOCK_BITS: u32 = 28;

/// The work-item functions that a section may call, less their prefix `get_`. A section writes `$group_id1` for one.
const WORK_ITEM_FUNCTIONS: [&str; 5] = [
    "global_id",
    "group_id",
    "local_id",
    "local_size",
    "num_groups",
];

impl Instrumented {
    /// The length of the array `definedness`, which C does not allow to be empty.
    fn definedness_length(&self) -> u64 {
        self.definedness_bytes.max(1)
    }

    /// The types that the state of an instrumented program refers to.
    pub(super) fn types(&self) -> String {
        helpers::section("instrument_types")
            .replace("$SHADOWS", &self.interface.shadows.len().max(1).to_string())
            .replace("$FENCES", &FENCE_KINDS.to_string())
            .replace("$DEFINEDNESS", &self.definedness_length().to_string())
    }

    /// The kernel's parameters for the instruments, each with the field of `clbind_launch` that gets it.
    fn parameters(&self) -> Vec<(ExtraParameter, String)> {
        let mut all = Vec::new();
        if !self.interface.shadows.is_empty() {
            all.push((ExtraParameter::ShadowMemory, "shadows".to_owned()));
        }
        let starts = 0..self.interface.shadows.len();
        all.extend(starts.map(|it| (ExtraParameter::ShadowStart(it), format!("starts[{it}]"))));
        if !self.interface.has_groups && !self.cells.is_empty() {
            all.push((ExtraParameter::WholeSize(0), "width".to_owned()));
            all.push((ExtraParameter::WholeSize(1), "height".to_owned()));
            all.push((ExtraParameter::FirstItem, "first_item".to_owned()));
        }
        if self.limits_loops {
            all.push((ExtraParameter::LoopLimit, "loop_limit".to_owned()));
        }
        all
    }

    pub(super) fn extra_parameters(&self) -> impl Iterator<Item = (ExtraParameter, Parameter)> {
        self.parameters().into_iter().map(|(kind, field)| {
            let name = parameter_name(&field);
            let declaration = match kind {
                ExtraParameter::ShadowMemory => format!("global uchar *{name}"),
                _ => format!("ulong {name}"),
            };
            (kind, Parameter::new(declaration, &name))
        })
    }
}

fn parameter_name(field: &str) -> String {
    format!("given_{}", super::identifier(field))
}

impl Emitter<'_> {
    /// Emits the statements that give the variable `state` its instruments, if the kernel has any.
    pub(super) fn set_up_instruments(&mut self) {
        let Some(instrumented) = self.module.instrumented() else {
            return;
        };
        self.line("    clbind_launch launch = {0};");
        if self.has_checks {
            self.line(&format!(
                "    launch.records = records + {RECORD_WORDS} * index;"
            ));
        }
        for (_, field) in instrumented.parameters() {
            self.line(&format!("    launch.{field} = {};", parameter_name(&field)));
        }
        self.line("    state.launch = &launch;");
        match self.module.group_loops() {
            Some(loops) => {
                self.line(&format!("    clbind_own own[{}];", loops.capacity));
                self.line("    for (int i = 0; i < group.size[0] * group.size[1] * group.size[2]; i++) own[i] = (clbind_own){0};");
            }
            None => self.line("    clbind_own own[1] = {{0}};"),
        }
        self.line("    state.own = own;");
    }

    /// Defines the function of a section in `instruments.cl`, after those that it calls, and returns its name.
    pub(super) fn instrument(&mut self, section: &str) -> String {
        let name = match section {
            "items_by_group" | "items_by_row" => "item",
            other => other,
        };
        let Some(instrumented) = self.module.instrumented() else {
            return String::new();
        };
        if let Some(defined) = self.helpers.defined(name) {
            return defined;
        }
        let has_groups = instrumented.interface.has_groups;
        let needed: &[&str] = match section {
            "watch" if has_groups => &["report", "items_by_group"],
            "watch" => &["report", "items_by_row"],
            "items_by_group" | "local_definedness" => &["group_number"],
            "set_definedness" | "copy_definedness" | "find_unwritten" | "find_wholly_unwritten" => {
                &["definedness"]
            }
            _ => &[],
        };
        for section in needed {
            self.instrument(section);
        }
        let mut words = self.constants_of_instruments(instrumented);
        let text = helpers::section(section);
        for function in WORK_ITEM_FUNCTIONS {
            for dimension in 0..3 {
                let word = format!("${function}{dimension}");
                if text.contains(&word) {
                    let call = self.call_of_work_item_function(function, &dimension.to_string());
                    words.push((word, format!("(ulong){call}")));
                }
            }
        }
        let sub_group_size = match instrumented.counts_sub_group_barriers {
            true => self.call_of_work_item_function("max_sub_group_size", ""),
            false => "1".to_owned(),
        };
        words.push(("$SUB_GROUP_SIZE".to_owned(), sub_group_size));
        let words = Vec::from_iter(words.iter().map(|(word, text)| (&**word, &**text)));
        self.helpers.define(section, name, &words)
    }

    /// Returns a call of the work-item function whose name is `get_` and `function`.
    fn call_of_work_item_function(&mut self, function: &str, arguments: &str) -> String {
        let name = format!("get_{function}");
        let own = self.own_work_item_function(&name, arguments);
        own.unwrap_or_else(|| format!("{name}({arguments})"))
    }

    /// Returns the words of `instruments.cl` that are the same throughout a program, with the texts that replace them.
    fn constants_of_instruments(&self, instrumented: &Instrumented) -> Vec<(String, String)> {
        let site_count = self.module.site_count;
        let copy_bit = ITEM_BITS + site_bits(site_count);
        let clock_shift = copy_bit + 1;
        let clock_bits = u64::BITS.saturating_sub(clock_shift).min(MAX_CLOCK_BITS);
        let sub_group_bits = match instrumented.counts_sub_group_barriers {
            true if instrumented.counts_group_barriers => clock_bits / 2,
            true => clock_bits,
            false => 0,
        };
        let group_number = match instrumented.interface.has_groups {
            true => "clbind_group_number(state)",
            false => "0",
        };
        let words = [
            ("$BLOCK", CELLS_IN_BLOCK.to_string()),
            ("$CLOCK_BITS", clock_bits.to_string()),
            ("$CLOCK_SHIFT", clock_shift.to_string()),
            ("$COPY_BIT", copy_bit.to_string()),
            (
                "$DEFINEDNESS",
                format!("{}UL", instrumented.definedness_length()),
            ),
            ("$GROUP_NUMBER", group_number.to_owned()),
            ("$RANK", (Rank::Race as u8).to_string()),
            ("$SITES", format!("{site_count}u")),
            ("$SUB_GROUP_BITS", sub_group_bits.to_string()),
            ("$WORDS", RECORD_WORDS.to_string()),
        ];
        words.map(|(word, text)| (word.to_owned(), text)).into()
    }

    /// Returns the call that records an access and tests it for a race.
    pub(super) fn race_test(
        &mut self,
        check: CheckId,
        access: &WatchedAccess,
        site: &str,
    ) -> String {
        let module = self.module;
        let cells = module.instrumented().map(|it| &it.cells[&access.object]);
        let Some((cells, position)) = cells.and_then(|it| Some((it, it.position(access.kind)?)))
        else {
            return "true".to_owned();
        };
        let kinds = cells
            .kinds
            .iter()
            .filter(|it| it.conflicts_with(access.kind));
        let rivals: u32 = kinds.filter_map(|&it| Some(1 << cells.position(it)?)).sum();
        let origin = access.object.index() + 1;
        let index = self.operand(access.index);
        let value = match access.value {
            Some(value) => self.bytes_of(check, value),
            None => "0".to_owned(),
        };
        let arguments = [
            site.to_owned(),
            origin.to_string(),
            format!("{} == {origin}", self.operand(access.origin)),
            cells.shadow.to_string(),
            (module.objects[access.object].space == Space::Local).to_string(),
            cells.fence.to_string(),
            cells.bytes.to_string(),
            cells.words().to_string(),
            position.to_string(),
            rivals.to_string(),
            access.is_asynchronous.to_string(),
            index.clone(),
            access.unit.to_string(),
            self.expression(access.length),
            access.bytes.start.to_string(),
            access.bytes.end.to_string(),
            value,
            match access.pixel {
                Some((_, coordinates)) => self.expression(coordinates),
                None => format!("{index} * {}", access.unit),
            },
        ];
        format!(
            "{}(state, {})",
            self.instrument("watch"),
            arguments.join(", ")
        )
    }

    /// Declares a copy of the value that a check records, and returns a pointer to its bytes.
    fn bytes_of(&mut self, check: CheckId, value: ExpressionId) -> String {
        let name = format!("written{check}");
        let declaration = self.declare(self.module.type_of(value), &name);
        let text = format!("{declaration} = {};", self.expression(value));
        self.line(&text);
        format!("(private const uchar *)&{name}")
    }
}
