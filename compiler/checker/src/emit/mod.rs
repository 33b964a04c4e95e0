//! From the IR to OpenCL C. This stage decides nothing, and cannot fail.
//!
//! Each name in the emitted program has a prefix, and none of the source's macros or conditionals is left, so a
//! device's compiler cannot read it in another way than clbind did. Each function gets one more parameter, `state`,
//! in which a work-item keeps its first fault.

mod assembly;
mod check;
mod entry;
mod expression;
mod group_loops;
mod helpers;
mod instruments;
mod loops;
mod pointer;
mod statement;
mod types;

use crate::ir::{
    BuiltinKind, FunctionId, LabelId, Module, StatementId, StatementKind, Storage, VariableId,
    contains,
};
use clbind_model::checks::ExtraParameter;
use clbind_model::{Location, Span};
use clbind_syntax::without_trigraphs;
use helpers::Helpers;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// An emitted program.
pub struct Text {
    /// The program without `#line` directives.
    text: String,
    /// The position in `text` of each line that accesses memory, with that access's place in the source.
    accesses: Vec<(usize, Span)>,
    /// The names that the program may declare at file scope, apart from its kernel's. Another program may declare them too.
    pub shared_names: Vec<String>,
}

impl Text {
    /// The program, with a `#line` directive before each access whose place `locate` knows. A driver's log and
    /// a simulator's reports then name the source's lines.
    pub fn with_lines(&self, locate: &mut dyn FnMut(Span) -> Option<Location>) -> String {
        let mut program = String::new();
        let mut copied = 0;
        for &(position, span) in &self.accesses {
            program += &self.text[copied..position];
            copied = position;
            if let Some(Location { file, line, .. }) = locate(span) {
                program += &format!("#line {line} {}\n", clbind_syntax::string_literal(&file));
            }
        }
        program + &self.text[copied..]
    }
}

/// Returns the program, and the parameters that its kernel has after those of the source's kernel.
pub fn emit(module: &Module) -> (Text, Vec<ExtraParameter>) {
    let mut emitter = Emitter {
        module,
        has_checks: module.count_checks() > 0,
        inlined: functions_to_inline(module),
        helpers: Helpers::new(module),
        extra_parameters: Vec::new(),
        code: String::new(),
        accesses: Vec::new(),
        indent: 0,
        breakable: Vec::new(),
        used_labels: FxHashSet::default(),
        declared_ahead: FxHashSet::default(),
    };
    emitter.constants();
    for id in module.functions.ids() {
        emitter.function(id);
    }
    emitter.entry();

    let mut text = without_trigraphs(&module.declarations);
    text += &emitter.state_type();
    text += &emitter.helpers.text;
    let accesses = emitter
        .accesses
        .iter()
        .map(|&(position, span)| (text.len() + position, span));
    let text = Text {
        shared_names: emitter.shared_names(&text),
        accesses: accesses.collect(),
        text: text + &emitter.code,
    };
    (text, emitter.extra_parameters)
}

/// Returns the functions of a CPU's program that lead to `printf`. PoCL 3.1 calls such a function wrongly, so it must be
/// inlined.
fn functions_to_inline(module: &Module) -> FxHashSet<FunctionId> {
    let mut found = FxHashSet::default();
    if module.group_loops().is_none() && !module.isolates_checks() {
        return found;
    }
    for (id, function) in module.functions.iter() {
        let prints = contains(&function.body, &mut |statement| match statement.kind {
            StatementKind::Call { function, .. } => found.contains(&function),
            _ => statement.is_builtin(BuiltinKind::Print),
        });
        if prints {
            found.insert(id);
        }
    }
    found
}

struct Emitter<'a> {
    module: &'a Module,
    has_checks: bool,
    /// The functions that the compiler must inline.
    inlined: FxHashSet<FunctionId>,
    helpers: Helpers,
    extra_parameters: Vec<ExtraParameter>,
    /// The text that follows the helpers.
    code: String,
    /// The position in `code` of each line that accesses memory, with that access's place in the source.
    accesses: Vec<(usize, Span)>,
    indent: usize,
    /// The labels of the enclosing loops and switches, of which `break` leaves the last.
    breakable: Vec<LabelId>,
    /// The labels that a `goto` names.
    used_labels: FxHashSet<LabelId>,
    /// The statements whose results are declared ahead of their loops.
    declared_ahead: FxHashSet<StatementId>,
}

const INLINED: &str = "__attribute__((always_inline)) ";
const NOT_INLINED: &str = "__attribute__((noinline)) ";

/// Deeper lines are indented no further, so that the text stays in proportion to the source.
const MAX_INDENT: usize = 16;

impl Emitter<'_> {
    fn line(&mut self, text: &str) {
        self.code
            .extend(std::iter::repeat_n("    ", self.indent.min(MAX_INDENT)));
        self.code.extend([text, "\n"]);
    }

    fn variable_name(&self, id: VariableId) -> String {
        match &self.module.variables[id].name {
            Some(name) => format!("v{id}_{}", identifier(name)),
            None => format!("t{id}"),
        }
    }

    /// The lvalue of a variable. For one that is kept in an array, that is the present work-item's element.
    fn variable_place(&self, id: VariableId) -> String {
        let name = self.variable_name(id);
        match self.module.variables[id].storage {
            Storage::PerWorkItem => format!("{name}[item].value"),
            Storage::Private | Storage::Interleaved | Storage::Local | Storage::Static { .. } => {
                name
            }
        }
    }

    fn function_name(&self, id: FunctionId) -> String {
        format!("f{id}_{}", identifier(&self.module.functions[id].name))
    }

    fn variables_in(&self, storage: Storage) -> Vec<VariableId> {
        let variables = self.module.variables.iter();
        let stored = variables.filter(|(_, variable)| variable.storage == storage);
        stored.map(|(id, _)| id).collect()
    }

    fn state_type(&self) -> String {
        let mut text = String::new();
        if self.module.group_loops().is_some() {
            text += &helpers::section("group_types");
        }
        if let Some(instrumented) = self.module.instrumented() {
            text += &instrumented.types();
        }
        // A field that is never used could cost scratch memory on Intel's GPUs.
        text += match self.module.records_at_once() {
            true => "\ntypedef struct {\n    uint site, index;\n    global ulong *records;\n",
            false => "\ntypedef struct {\n    uint site, origin;\n    ulong offset, length;\n",
        };
        if self.module.group_loops().is_some() {
            text += "    private const clbind_group *group;\n    int item, local_id[3];\n";
        }
        if self.module.instrumented().is_some() {
            text += "    private const clbind_launch *launch;\n    private clbind_own *own;\n";
        }
        // The kernel declares the variables in local memory, and `state` points to them.
        for id in self.variables_in(Storage::Local) {
            text += &format!("    local uchar *{};\n", self.variable_name(id));
        }
        text + "} clbind_state;\n"
    }

    /// Returns the names at file scope. `preamble` is the text that defines the types and the helpers.
    fn shared_names(&self, preamble: &str) -> Vec<String> {
        let module = self.module;
        let words = preamble.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let mut helpers = BTreeSet::from_iter(words.filter(|it| it.starts_with("clbind_")));
        // A macro may be defined again in the same way.
        helpers.retain(|name| !preamble.contains(&format!("#define {name}")));
        helpers.insert(group_loops::GROUP_FUNCTION);
        let tags = module.records.iter();
        let tags = tags.filter_map(|(_, record)| record.name.split(' ').next_back());
        helpers.extend(tags);
        let mut names = Vec::from_iter(helpers.into_iter().map(str::to_owned));
        names.extend(module.functions.ids().map(|id| self.function_name(id)));
        for (id, variable) in module.variables.iter() {
            if let Storage::Static { .. } = variable.storage {
                names.push(self.variable_name(id));
            }
        }
        names
    }

    fn constants(&mut self) {
        for (id, variable) in self.module.variables.iter() {
            if let Storage::Static { space, initializer } = variable.storage {
                let declaration = self.declare_variable(id);
                let value = self.initializer(initializer);
                self.line(&format!(
                    "\n{}const {declaration} = {value};",
                    types::space_keyword(space)
                ));
            }
        }
    }
}

/// A name of the source, with `_` for each character that not every compiler allows.
fn identifier(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}
