//! Prints a kernel's tree as OpenCL C.
//!
//! Each load is added to `sum`, which the work-item stores in `out` when it ends, so no load is unused.

use super::expression::{Expression, Operation, QUERIES, SCALAR_TYPES, VARIABLES};
use super::kernel::{Fence, Kernel, Kind, Shape, Statement};
use super::memory::{CELL, OBJECTS, Object, POINTERS, ROW_LENGTH, Space, TILE};
use super::parse::precedence;
use super::print_access::{Reader, access};
use std::fmt::Write;

/// Returns the source of the kernel `k`, whose objects have these lengths.
pub fn print(kernel: &Kernel, lengths: &[usize], reader: Reader) -> String {
    let shape = &kernel.shape;
    let mut printer = Printer {
        reader,
        helpers: Vec::new(),
        scope: Vec::new(),
        is_in_helper: false,
    };
    printer.declare("uint stamp", "stamp");
    printer.declare("global const int *data", "data");
    for (ty, name) in SCALAR_TYPES.iter().zip(VARIABLES) {
        printer.declare(&format!("{} {name}", ty.name), name);
    }
    for object in OBJECTS {
        let Object {
            name,
            space,
            element,
            ..
        } = object;
        printer.declare(&format!("{} {} *{name}", space.name(), element.name), name);
    }
    let body = printer.statements(&kernel.body.body);
    let mut head = String::new();
    let mut addresses = String::new();
    for object in OBJECTS.into_iter().filter(|it| mentions(&body, it.name)) {
        let Object {
            name,
            number,
            element,
            ..
        } = object;
        if object == CELL {
            head += "local uint cell;\n";
        } else if object.space == Space::Local && object != TILE {
            writeln!(head, "local {} {name}[{}];", element.name, lengths[number]).unwrap();
        }
        if reader == Reader::Oclgrind {
            // Oclgrind's reports give addresses, whose top bits number the objects of a space.
            let slot = shape.items() + number;
            let address = printer.pointer(name);
            writeln!(
                addresses,
                "if (own == 0) out[{slot}] = (size_t){address} >> 48;"
            )
            .unwrap();
        }
    }
    let tile = match reader == Reader::Oclgrind || shape.has_local_size {
        true => ", local uint *tile",
        false => "",
    };
    let grid = match reader {
        Reader::Oclgrind => flattened_grid(shape),
        Reader::Clbind => String::new(),
    };
    let helpers = printer.helpers.concat();
    let own = own_number(shape);
    indent(&format!(
        "{grid}typedef struct {{ uint key; ushort low; uchar tag[2]; uint next; }} Item;
        typedef uint Row[{ROW_LENGTH}];
        {helpers}kernel void k(global uint *out, global uint *x, global uint *y, global uchar *bytes, \
        global uint4 *quads, global Item *items, global const int *data, int a, int b, uint c, long d{tile}) {{
        {head}size_t own = {own};
        uint stamp = (128 + own) * 0x01010101u, sum = 0;
        {addresses}{body}out[own] = sum;
        }}"
    ))
}

/// Returns an expression that numbers the work-items from 0.
fn own_number(shape: &Shape) -> String {
    let coordinate = |dimension: usize| match shape.offset[dimension] {
        0 => format!("get_global_id({dimension})"),
        _ => format!("get_global_id({dimension}) - get_global_offset({dimension})"),
    };
    let last = shape.dimensions - 1;
    (0..last).rev().fold(coordinate(last), |outer, dimension| {
        format!(
            "({outer}) * get_global_size({dimension}) + {}",
            coordinate(dimension)
        )
    })
}

/// Returns macros that give a kernel the ids of this shape, though it is launched in one dimension with no offset.
///
/// In any other grid, Oclgrind works out the work-group of an access wrongly, and can miss a race between work-groups.
fn flattened_grid(shape: &Shape) -> String {
    let by_dimension =
        |[x, y, z]: [usize; 3]| format!("(size_t)(d == 0 ? {x} : d == 1 ? {y} : {z})");
    let divisors = |[x, y, _]: [usize; 3]| by_dimension([1, x, x * y]);
    format!(
        "#define get_local_size(d) ({})
        #define get_num_groups(d) ({})
        #define get_global_offset(d) ({})
        #define get_local_id(d) (get_local_id(0) / {} % get_local_size(d))
        #define get_group_id(d) (get_group_id(0) / {} % get_num_groups(d))
        #define get_global_size(d) (get_local_size(d) * get_num_groups(d))
        #define get_global_id(d) (get_global_offset(d) + get_group_id(d) * get_local_size(d) + get_local_id(d))\n",
        by_dimension(shape.local),
        by_dimension(shape.groups),
        by_dimension(shape.offset),
        divisors(shape.local),
        divisors(shape.groups),
    )
}

fn mentions(text: &str, name: &str) -> bool {
    // A word that starts with a dot is a lane or a field.
    let mut words = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_' && it != '.');
    words.any(|word| word == name)
}

fn indent(text: &str) -> String {
    let mut indented = String::new();
    let mut depth = 0;
    for line in text.lines().map(str::trim) {
        depth -= usize::from(line.starts_with('}'));
        writeln!(indented, "{}{line}", "    ".repeat(depth)).unwrap();
        depth += usize::from(line.ends_with('{'));
    }
    indented
}

/// A name that a helper can be given.
struct Binding {
    name: &'static str,
    /// How a helper declares its parameter of this name.
    parameter: String,
}

struct Printer {
    reader: Reader,
    helpers: Vec<String>,
    scope: Vec<Binding>,
    is_in_helper: bool,
}

impl Printer {
    fn declare(&mut self, parameter: &str, name: &'static str) {
        let parameter = parameter.to_owned();
        self.scope.push(Binding { name, parameter });
    }

    /// Returns the text that stands for a name. For an object, that is a pointer to it.
    fn pointer(&self, name: &'static str) -> &'static str {
        match name == CELL.name && !self.is_in_helper {
            true => "(&cell)",
            false => name,
        }
    }

    /// Defines a helper with the body that `print` gives, and returns a call that passes the names which it uses.
    fn outline(&mut self, result: &str, print: impl FnOnce(&mut Self) -> String) -> String {
        let was_in_helper = std::mem::replace(&mut self.is_in_helper, true);
        let body = print(self);
        self.is_in_helper = was_in_helper;
        let used = Vec::from_iter(self.scope.iter().filter(|it| mentions(&body, it.name)));
        let parameters = Vec::from_iter(used.iter().map(|it| it.parameter.as_str())).join(", ");
        let arguments = Vec::from_iter(used.iter().map(|it| self.pointer(it.name))).join(", ");
        let name = format!("helper{}", self.helpers.len());
        self.helpers
            .push(format!("{result} {name}({parameters}) {{\n{body}}}\n"));
        format!("{name}({arguments})")
    }

    /// Prints an expression, in parentheses if its operator has less than the precedence `least`.
    fn operand(&mut self, expression: &Expression, least: usize) -> String {
        let text = self.expression(expression);
        match expression.operation {
            Operation::Binary(operator) if precedence(operator) >= least => text,
            Operation::Binary(_) | Operation::Select => format!("({text})"),
            _ => text,
        }
    }

    fn expression(&mut self, expression: &Expression) -> String {
        let operands = &expression.operands;
        match expression.operation {
            Operation::Constant(number) => number.to_string(),
            Operation::Variable(variable) => variable.name().to_owned(),
            Operation::Query(query, dimension) => {
                format!("{}({dimension})", QUERIES[query as usize].1)
            }
            Operation::Data => format!("data[{}]", self.expression(&operands[0])),
            Operation::Cast(ty) => {
                format!("({}){}", ty.name, self.operand(&operands[0], usize::MAX))
            }
            Operation::Helper(ty) => self.outline(ty.name, |it| {
                format!("return {};\n", it.expression(&operands[0]))
            }),
            Operation::Binary(operator) => {
                // Drivers warn of an operand of a bitwise operator that is not in parentheses.
                let least = precedence(operator).max(precedence("+"));
                let left = self.operand(
                    &operands[0],
                    least + usize::from(matches!(operator, "<<" | ">>")),
                );
                format!(
                    "{left} {operator} {}",
                    self.operand(&operands[1], least + 1)
                )
            }
            Operation::Builtin(function) => {
                let [left, right] = [0, 1].map(|it| self.operand(&operands[it], usize::MAX));
                format!("{function}((int){left}, (int){right})")
            }
            Operation::Select => {
                let [condition, chosen, other] = [0, 1, 2].map(|it| self.operand(&operands[it], 0));
                format!("{condition} ? {chosen} : {other}")
            }
        }
    }

    /// Prints an assignment, as a compound one if it can be.
    fn assignment(&mut self, name: &str, value: &Expression) -> String {
        if let Operation::Binary(operator @ ("+" | "-" | "*" | "/" | "<<" | ">>")) = value.operation
            && matches!(value.operands[0].operation, Operation::Variable(it) if it.name() == name)
        {
            return match (operator, &*self.expression(&value.operands[1])) {
                ("+" | "-", "1") => format!("{name}{operator}{operator}"),
                (_, step) => format!("{name} {operator}= {step}"),
            };
        }
        format!("{name} = {}", self.expression(value))
    }

    fn statements(&mut self, statements: &[Statement]) -> String {
        let outer = self.scope.len();
        let text = statements
            .iter()
            .map(|it| self.statement(it) + "\n")
            .collect();
        self.scope.truncate(outer);
        text
    }

    fn block(&mut self, statements: &[Statement]) -> String {
        format!("{{\n{}}}", self.statements(statements))
    }

    fn statement(&mut self, statement: &Statement) -> String {
        let Statement {
            kind,
            operands,
            body,
        } = statement;
        let first = operands.first();
        let mut text = |position: usize| self.expression(&operands[position]);
        match *kind {
            Kind::Declare(ty, variable) => {
                let declaration = format!("{} {}", ty.name, variable.name());
                let value = text(0);
                self.declare(&declaration, variable.name());
                format!("{declaration} = {value};")
            }
            Kind::Assign(variable) => self.assignment(variable.name(), first.unwrap()) + ";",
            Kind::Point(pointer, objects) => {
                let declaration =
                    format!("{} uint *{}", objects[0].space.name(), POINTERS[pointer]);
                let [condition, one, other] =
                    [0, 1, 2].map(|it| self.operand(&operands[it], precedence("*")));
                let [chosen, fallback] = objects.map(|it| it.name);
                self.declare(&declaration, POINTERS[pointer]);
                match &*condition {
                    "1" => format!("{declaration} = {chosen} + {one};"),
                    _ => format!(
                        "{declaration} = {condition} ? {chosen} + {one} : {fallback} + {other};"
                    ),
                }
            }
            Kind::Advance(pointer) => format!("{} += {};", POINTERS[pointer], text(0)),
            Kind::SwapPointers(space) => {
                format!("{{ {} uint *old = p; p = q; q = old; }}", space.name())
            }
            Kind::Access(place, action) => {
                let operands = [text(0), text(1)];
                access(
                    place,
                    action,
                    self.pointer(place.base.name()),
                    operands,
                    self.reader,
                )
            }
            Kind::Barrier(Fence::Only(Space::Local)) => "barrier(CLK_LOCAL_MEM_FENCE);".to_owned(),
            Kind::Barrier(Fence::Only(Space::Global)) => {
                "barrier(CLK_GLOBAL_MEM_FENCE);".to_owned()
            }
            Kind::Barrier(Fence::Both) => {
                "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);".to_owned()
            }
            Kind::Copy { to, from } => {
                let numbers = Vec::from_iter((0..operands.len()).map(text));
                let strided = if numbers.len() == 4 { "_strided" } else { "" };
                let to = format!("{} + ({})", to.name, numbers[0]);
                let from = format!("{} + ({})", from.name, numbers[1]);
                let start = format!(
                    "async_work_group{strided}_copy({to}, {from}, {}, 0)",
                    numbers[2..].join(", ")
                );
                format!(
                    "{{\nevent_t event = {start};\n{}wait_group_events(1, &event);\n}}",
                    self.statements(body)
                )
            }
            Kind::If => {
                let condition = text(0);
                let arms = Vec::from_iter(body.iter().map(|arm| self.statement(arm)));
                format!("if ({condition}) {}", arms.join(" else "))
            }
            Kind::Switch => {
                let mut printed = format!("switch ({}) {{\n", text(0));
                for (case, arm) in body.iter().enumerate() {
                    let end = if case % 2 == 1 { " break;" } else { "" };
                    writeln!(printed, "case {case}: {}{end}", self.statement(arm)).unwrap();
                }
                printed + "}"
            }
            Kind::For(ty, counter) => {
                let declaration = format!("{} {}", ty.name, counter.name());
                let start = text(0);
                self.declare(&declaration, counter.name());
                let condition = self.expression(&operands[1]);
                let step = self.assignment(counter.name(), &operands[2]);
                let body = self.block(body);
                self.scope.pop();
                format!("for ({declaration} = {start}; {condition}; {step}) {body}")
            }
            Kind::While => format!("while ({}) {}", text(0), self.block(body)),
            Kind::DoWhile => {
                let condition = text(0);
                format!("do {} while ({condition});", self.block(body))
            }
            Kind::Break => "break;".to_owned(),
            Kind::Continue => "continue;".to_owned(),
            Kind::Return if self.is_in_helper => "return sum;".to_owned(),
            Kind::Return => "out[own] = sum;\nreturn;".to_owned(),
            Kind::Block => self.block(body),
            Kind::Helper => {
                let call = self.outline("uint", |it| {
                    format!("uint sum = 0;\n{}return sum;\n", it.statements(body))
                });
                format!("sum += {call};")
            }
        }
    }
}
