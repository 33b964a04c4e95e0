//! The parts of a program that runs each work-group as loops in one work-item of the driver.
//!
//! The kernel only hands its place in the grid to a function that is never inlined. That function asks the driver for
//! nothing, so the passes with which a driver rebuilds a kernel's control flow have no reason to touch it. Only a program
//! that prints is inlined whole.

use super::entry::{Cleared, Interface};
use super::{Emitter, INLINED, NOT_INLINED};
use crate::analysis::{Base, base_of};
use crate::ir::{
    ARRAY_PADDING, Block, ExpressionId, ExpressionKind, Filter, ObjectKind, RECORD_ARGUMENTS,
    Statement, StatementKind, Storage, SubGroupSize, Type, VariableId, contains,
};
use clbind_model::checks::ExtraParameter;

/// The name of the function that runs a work-group.
pub(super) const GROUP_FUNCTION: &str = "clbind_run_group";

/// The work-item functions that `group_loops.cl` defines, each in a section of its name.
const WORK_ITEM_FUNCTIONS: [&str; 15] = [
    "get_work_dim",
    "get_global_size",
    "get_global_offset",
    "get_num_groups",
    "get_group_id",
    "get_local_size",
    "get_local_id",
    "get_global_id",
    "get_local_linear_id",
    "get_global_linear_id",
    "get_max_sub_group_size",
    "get_num_sub_groups",
    "get_sub_group_id",
    "get_sub_group_local_id",
    "get_sub_group_size",
];

impl Emitter<'_> {
    pub(super) fn kernel_with_loops(&mut self, interface: &Interface) {
        self.group_function(interface);
        let mut parameters = interface.declarations();
        parameters.push("clbind_grid grid".to_owned());
        self.extra_parameters.push(ExtraParameter::Grid);
        self.line(&format!(
            "\nkernel void {}({}) {{",
            self.module.entry.name,
            parameters.join(", ")
        ));
        if !self.inlined.is_empty() {
            // The loops now end up in the kernel. PoCL 7 adds barriers to none that follows a test of the local id.
            self.line("    volatile size_t only_id = get_local_id(0);");
            self.line("    if (only_id != 0) return;");
        }
        let mut arguments = Vec::from_iter(interface.parameters.iter().map(|it| it.name.clone()));
        for name in self.declare_local_variables() {
            // PoCL gives each thread its own copy of a `local` variable only where the kernel itself names it. So its
            // compiler must not be able to move the address into the function.
            self.line(&format!(
                "    local uchar *volatile address_{name} = (local uchar *)&{name};"
            ));
            arguments.push(format!("address_{name}"));
        }
        arguments.push("&grid, get_work_dim()".to_owned());
        arguments.extend((0..3).map(|it| format!("get_group_id({it}), get_num_groups({it})")));
        self.line(&format!("    {GROUP_FUNCTION}({});", arguments.join(", ")));
        self.line("}");
    }

    fn group_function(&mut self, interface: &Interface) {
        let local_variables = self.variables_in(Storage::Local);
        let mut parameters = interface.declarations();
        let names = local_variables.iter().map(|&id| self.variable_name(id));
        parameters.extend(names.map(|name| format!("local uchar *restrict {name}")));
        parameters.push("private const clbind_grid *grid, uint dimensions".to_owned());
        parameters.extend((0..3).map(|it| format!("ulong id{it}, ulong count{it}")));
        let attribute = if self.inlined.is_empty() {
            NOT_INLINED
        } else {
            INLINED
        };
        self.line(&format!(
            "\n{attribute}static void {GROUP_FUNCTION}({}) {{",
            parameters.join(", ")
        ));

        self.line("    clbind_group group;");
        self.line("    group.dimensions = dimensions;");
        let place = self.helpers.define("place_group", "place_group", &[]);
        for it in 0..3 {
            self.line(&format!(
                "    {place}(&group, grid, {it}, id{it}, count{it});"
            ));
        }
        if self.has_checks {
            self.line("    volatile clbind_fault fault;");
            self.line("    fault.site = 0;");
            self.line("    group.fault = &fault;");
        }
        self.line("    clbind_state state = {0};");
        self.line("    state.group = &group;");
        for id in local_variables {
            let name = self.variable_name(id);
            self.line(&format!("    state.{name} = {name};"));
        }
        self.set_up_instruments();
        for Cleared { start, bytes, .. } in &interface.cleared {
            let clear = self.helpers.define("clear", "clear", &[]);
            self.line(&format!("    {clear}({start}, {bytes});"));
        }
        self.line(&format!("    {};", interface.call));
        if self.has_checks {
            self.helpers.record_fault("");
            let record = self
                .helpers
                .define("record_fault_of_group", "record_fault_of_group", &[]);
            self.line(&format!("    {record}(&group, {RECORD_ARGUMENTS});"));
        }
        self.line("}");
    }

    /// Declares the arrays that have an element for each work-item. An element is a struct, so that it can have any
    /// alignment, and can be assigned even if the variable is an array.
    pub(super) fn declare_work_item_arrays(&mut self) {
        let Some(loops) = self.module.group_loops() else {
            return;
        };
        let length_for = |element_bytes: u64| loops.capacity + ARRAY_PADDING / element_bytes.max(1);
        for id in self.variables_in(Storage::Interleaved) {
            let ty = self.module.variables[id].ty;
            let element = self.module.innermost_element(ty);
            let count = self.module.size_of(ty) / self.module.size_of(element);
            let length = length_for(self.module.size_of(element));
            let declaration = self.declare(element, &self.variable_name(id));
            self.line(&format!("    {declaration}[{count}][{length}];"));
        }
        for id in self.variables_in(Storage::PerWorkItem) {
            let length = length_for(self.module.stored_bytes(id));
            let field = self.declare_variable_as(id, "value");
            let name = self.variable_name(id);
            self.line(&format!(
                "    struct {name}_element {{ {field}; }} {name}[{length}];"
            ));
        }
    }

    /// Returns the place of a fixed element of an interleaved array, if an expression is one.
    pub(super) fn interleaved_element(&self, mut id: ExpressionId) -> Option<String> {
        let module = self.module;
        let variable = module.root_variable(id)?;
        let element_bytes = module.size_of(module.type_of(id));
        let mut index = 0;
        while let ExpressionKind::Element(array, position) = module.expressions[id].kind {
            index += position * module.size_of(module.type_of(id)) / element_bytes.max(1);
            id = array;
        }
        self.interleaved_place(variable, &index.to_string())
    }

    /// Returns the place that a pointer with this index leads to, if that is in an interleaved array.
    pub(super) fn interleaved_access(&self, pointer: ExpressionId, index: &str) -> Option<String> {
        match base_of(self.module, pointer) {
            Base::Object(object) => match self.module.objects[object].kind {
                ObjectKind::Variable(variable) => self.interleaved_place(variable, index),
                ObjectKind::Argument(_) | ObjectKind::String => None,
            },
            Base::Holder(_) | Base::Null(_) | Base::Unknown => None,
        }
    }

    fn interleaved_place(&self, id: VariableId, index: &str) -> Option<String> {
        let is_interleaved = self.module.variables[id].storage == Storage::Interleaved;
        is_interleaved.then(|| format!("{}[{index}][item]", self.variable_name(id)))
    }

    /// Returns the statement that gives a work-item's array its initial value, if `target` is such an array.
    pub(super) fn assignment_of_array(
        &mut self,
        target: ExpressionId,
        value: ExpressionId,
    ) -> Option<String> {
        let variable = self.module.root_variable(target)?;
        let name = self.variable_name(variable);
        matches!(self.module.type_of(target), Type::Array(_)).then(|| {
            format!(
                "{name}[item] = (struct {name}_element){{{}}};",
                self.initializer(value)
            )
        })
    }

    /// Emits a loop over the rows of the work-group, and in it the loop over a row that a compiler can vectorise.
    /// `hint` is the latter's advice to clang.
    pub(super) fn work_items(&mut self, filter: Option<&Filter>, hint: &str, body: &Block) {
        let concerns_faults = contains(body, &mut |it| {
            matches!(
                it.kind,
                StatementKind::Check(_) | StatementKind::Loop(_) | StatementKind::Call { .. }
            )
        });
        let fault_site = self.module.group_loops().and_then(|it| it.fault_site);
        let fault_site = fault_site
            .filter(|_| concerns_faults)
            .map(|id| self.variable_place(id));

        self.helpers
            .define("work_item_loops", "work_item_loops", &[]);
        self.line("clbind_for_each_row {");
        match filter {
            Some(filter) => self.find_range(filter),
            None => self.line("int start = 0, end = width;"),
        }
        self.line(&format!("#pragma clang loop {hint}"));
        self.line("for (int x = start; x < end; x++) {");
        self.enter_work_item("x", filter.map_or(&[], |filter| &filter.operands));
        if let Some(site) = &fault_site {
            self.line(&format!("    state->site = {site};"));
        }
        self.indented(body);
        if let Some(site) = &fault_site {
            self.line(&format!("    {site} = state->site;"));
        }
        self.line("}");
        self.line("}");
    }

    /// Sets `start` and `end` to the range of the work-items in a row that pass a filter. It looks for the first of them
    /// one by one. For the last, it tries the row's last two work-items, and then bisects.
    fn find_range(&mut self, filter: &Filter) {
        let test = self.operand(filter.test);
        self.line("int start = 0, end = width;");
        self.line("for (; start < width; start++) {");
        self.enter_work_item("start", &filter.operands);
        self.line(&format!("    if ({test}) break;"));
        self.line("}");
        self.line("for (int last = start; last + 1 < end;) {");
        self.line("    int tried = end + 1 >= width ? end - 1 : (last + end) / 2;");
        self.enter_work_item("tried", &filter.operands);
        self.line(&format!("    if ({test}) last = tried; else end = tried;"));
        self.line("}");
    }

    /// Makes the work-item at this position in the row the present one, and declares `operands` for it.
    fn enter_work_item(&mut self, position: &str, operands: &[Statement]) {
        self.line(&format!("    clbind_enter_work_item({position});"));
        if self.module.instrumented().is_some() {
            self.line("    state->own += item;");
        }
        self.indented(operands);
    }

    /// Returns the call of the program's own version of a work-item function, if the program needs one.
    pub(super) fn own_work_item_function(&mut self, name: &str, arguments: &str) -> Option<String> {
        let loops = self.module.group_loops()?;
        let section = match name {
            "get_global_id" if loops.has_small_ids => "get_small_global_id",
            // All work-groups have the same size, unless the kernel cannot observe them.
            "get_enqueued_local_size" => "get_local_size",
            "get_enqueued_num_sub_groups" => "get_num_sub_groups",
            name => WORK_ITEM_FUNCTIONS.into_iter().find(|&it| it == name)?,
        };
        let size = match loops.sub_group_size {
            SubGroupSize::Row => "(uint)state->group->size[0]".to_owned(),
            SubGroupSize::Fixed(size) => format!("{size}u"),
        };
        let helper = self.helpers.define(section, section, &[("$SIZE", &size)]);
        let comma = if arguments.is_empty() { "" } else { ", " };
        Some(format!("{helper}(state{comma}{arguments})"))
    }
}
