//! Plants a race in a clean kernel, by one small change to its tree or its launch.

use super::conflicts::Verdict;
use super::expression::{CHAR, Expression, Operation, Query, UCHAR, Variable};
use super::generator::clean_kernel;
use super::kernel::{Fence, Kernel, Kind, MAX_ITEMS, Statement};
use super::memory::{Action, MEMBERS, Part, Space, VIEWS};
use super::model::simulate;
use fastrand::Rng;

/// How many kernels a kind of mistake is tried in. Trying several gives a fair share to the kinds that fit few kernels.
const KERNELS: usize = 12;
/// How many places of one kernel a mistake is tried at.
const PLACES: usize = 4;

/// A change that may make a kernel race. Each function returns whether it has changed its argument.
#[derive(Clone, Copy)]
enum Change {
    Launch(fn(&mut Kernel, &mut Rng) -> bool),
    Statement(fn(&mut Statement, &mut Rng) -> bool),
    Expression(fn(&mut Expression, &mut Rng) -> bool),
    /// This change may make a uniform expression vary, so it is not made to one that a barrier could depend on.
    Varying(fn(&mut Expression, &mut Rng) -> bool),
}

const MISTAKES: [(&str, Change); 19] = [
    ("a barrier is removed", Change::Statement(remove_barrier)),
    (
        "a barrier has the wrong fence",
        Change::Statement(change_fence),
    ),
    (
        "two statements change places",
        Change::Statement(swap_statements),
    ),
    ("a guard is removed", Change::Statement(remove_guard)),
    (
        "an access does something else",
        Change::Statement(change_action),
    ),
    (
        "an access has another width or part",
        Change::Statement(change_place),
    ),
    ("a jump is another one", Change::Statement(change_jump)),
    (
        "a pointer leads into the other object",
        Change::Statement(redirect_pointer),
    ),
    (
        "a constant is off by one",
        Change::Expression(nudge_constant),
    ),
    (
        "a variable is off by one",
        Change::Expression(nudge_variable),
    ),
    (
        "a comparison is another one",
        Change::Expression(change_comparison),
    ),
    (
        "an operator is another one",
        Change::Expression(change_operator),
    ),
    ("an operand is missing", Change::Expression(drop_operand)),
    ("a value wraps", Change::Expression(narrow)),
    (
        "an id or a size is another one",
        Change::Varying(confuse_ids),
    ),
    (
        "a scalar argument is off by one",
        Change::Launch(nudge_scalar),
    ),
    (
        "an element of `data` comes twice",
        Change::Launch(repeat_data),
    ),
    ("the grid has more work-groups", Change::Launch(add_groups)),
    ("the work-groups are larger", Change::Launch(enlarge_groups)),
];

/// Returns a kernel that the model finds valid and racy, with a description of its mistake.
pub fn racy_kernel(rng: &mut Rng) -> (Kernel, &'static str) {
    loop {
        let (description, change) = MISTAKES[rng.usize(..MISTAKES.len())];
        for _ in 0..KERNELS {
            let clean = clean_kernel(rng);
            let mut attempts = (0..PLACES).map_while(|_| apply(&clean, change, rng));
            let races =
                |kernel: &Kernel| simulate(kernel).is_some_and(|it| it.verdict == Verdict::Racy);
            if let Some(kernel) = attempts.find(races) {
                return (kernel, description);
            }
        }
    }
}

/// Makes a change at one of the places where it fits. Returns `None` if there is no such place.
fn apply(clean: &Kernel, change: Change, rng: &mut Rng) -> Option<Kernel> {
    let mut kernel = clean.clone();
    match change {
        Change::Launch(change) => return change(&mut kernel, rng).then_some(kernel),
        // A wrong id could make the verdict depend on the local size that the driver chooses.
        Change::Varying(_) if !kernel.shape.has_local_size => return None,
        _ => {}
    }
    // Both walks draw the same numbers, so they find the same places.
    let places = change_at(&mut kernel.body, change, None, &mut rng.clone());
    let mut walk_rng = rng.clone();
    let chosen = rng.choice(0..places)?;
    change_at(&mut kernel.body, change, Some(chosen), &mut walk_rng);
    Some(kernel)
}

/// Counts the places where a change fits, and makes it at the chosen one.
fn change_at(body: &mut Statement, change: Change, chosen: Option<usize>, rng: &mut Rng) -> usize {
    fn offer<T: Clone>(
        node: &mut T,
        change: impl FnOnce(&mut T) -> bool,
        places: &mut usize,
        chosen: Option<usize>,
    ) {
        let mut changed = node.clone();
        if change(&mut changed) {
            if chosen == Some(*places) {
                *node = changed;
            }
            *places += 1;
        }
    }
    let mut places = 0;
    body.walk(&mut |statement| match change {
        Change::Statement(change) => offer(statement, |it| change(it, rng), &mut places, chosen),
        Change::Varying(_) if !may_vary(statement) => {}
        Change::Expression(change) | Change::Varying(change) => {
            for operand in &mut statement.operands {
                operand.walk(&mut |node| offer(node, |it| change(it, rng), &mut places, chosen));
            }
        }
        Change::Launch(_) => {}
    });
    places
}

/// Whether no barrier can depend on the operands of a statement.
fn may_vary(statement: &Statement) -> bool {
    match statement.kind {
        Kind::Declare(_, variable) => matches!(variable.name(), "id" | "l" | "i"),
        Kind::Access(..) | Kind::Point(..) | Kind::Advance(_) => true,
        Kind::If | Kind::For(..) => {
            !statement.synchronises()
                && !statement.contains(|kind| matches!(kind, Kind::Break | Kind::Continue))
        }
        _ => false,
    }
}

fn remove_barrier(statement: &mut Statement, _: &mut Rng) -> bool {
    let is_barrier = matches!(statement.kind, Kind::Barrier(_));
    *statement = Statement::block(Vec::new());
    is_barrier
}

fn change_fence(statement: &mut Statement, rng: &mut Rng) -> bool {
    let Kind::Barrier(fence) = &mut statement.kind else {
        return false;
    };
    let is_local = *fence == Fence::Only(Space::Global) || (*fence == Fence::Both && rng.bool());
    *fence = Fence::Only(if is_local {
        Space::Local
    } else {
        Space::Global
    });
    true
}

fn swap_statements(statement: &mut Statement, rng: &mut Rng) -> bool {
    let Some(second) = rng.choice(1..statement.body.len()) else {
        return false;
    };
    statement.body.swap(second - 1, second);
    let pair = &statement.body[second - 1..=second];
    !pair
        .iter()
        .any(|it| matches!(it.kind, Kind::Declare(..) | Kind::Point(..)))
}

fn remove_guard(statement: &mut Statement, _: &mut Rng) -> bool {
    if !matches!(statement.kind, Kind::If) {
        return false;
    }
    *statement = statement.body.remove(0);
    statement
        .body
        .retain(|it| !matches!(it.kind, Kind::Break | Kind::Continue | Kind::Return));
    true
}

fn change_action(statement: &mut Statement, rng: &mut Rng) -> bool {
    let Kind::Access(place, action) = &mut statement.kind else {
        return false;
    };
    let choices = match action {
        Action::Atomic(_) => [Action::Update, Action::Read],
        Action::VolatileRead => [Action::Read, Action::Write],
        Action::WriteValue => [Action::Write, Action::Update],
        Action::Read => [Action::Write, Action::Atomic("or")],
        Action::Write | Action::Update => return false,
    };
    *action = choices[rng.usize(..2)];
    place.allows(*action)
}

fn change_place(statement: &mut Statement, rng: &mut Rng) -> bool {
    let Kind::Access(place, action) = &mut statement.kind else {
        return false;
    };
    match place.part {
        Part::Member(_) | Part::Inner if rng.bool() => place.part = Part::Whole,
        Part::Member(_) | Part::Inner => {
            place.part = Part::Member(MEMBERS[rng.usize(..MEMBERS.len())])
        }
        Part::Packed(lanes) => place.part = Part::Packed(if lanes == 4 { 3 } else { 4 }),
        Part::Whole => place.view = VIEWS[rng.usize(..VIEWS.len())],
    }
    place.allows(*action)
}

fn change_jump(statement: &mut Statement, _: &mut Rng) -> bool {
    statement.kind = match statement.kind {
        Kind::Break => Kind::Continue,
        Kind::While => Kind::DoWhile,
        _ => return false,
    };
    true
}

fn redirect_pointer(statement: &mut Statement, _: &mut Rng) -> bool {
    let Kind::Point(_, [one, other]) = &mut statement.kind else {
        return false;
    };
    std::mem::replace(one, *other) != *other
}

fn nudge_constant(expression: &mut Expression, rng: &mut Rng) -> bool {
    let Operation::Constant(number) = &mut expression.operation else {
        return false;
    };
    *number += if *number == 0 || rng.bool() { 1 } else { -1 };
    true
}

/// Makes an expression the left operand of an operator, whose right operand is a constant.
fn combine(expression: &mut Expression, operator: &'static str, constant: i64) {
    let constant = Expression {
        operation: Operation::Constant(constant),
        operands: Vec::new(),
    };
    *expression = Expression {
        operation: Operation::Binary(operator),
        operands: vec![expression.clone(), constant],
    };
}

fn nudge_variable(expression: &mut Expression, rng: &mut Rng) -> bool {
    let is_variable = matches!(
        expression.operation,
        Operation::Variable(_) | Operation::Query(..)
    );
    combine(expression, if rng.bool() { "+" } else { "-" }, 1);
    is_variable
}

/// Replaces a binary operator by one that the table pairs with it.
fn replace_operator(
    expression: &mut Expression,
    rng: &mut Rng,
    table: &[[&'static str; 2]],
) -> bool {
    let Operation::Binary(operator) = &mut expression.operation else {
        return false;
    };
    let choices = Vec::from_iter(table.iter().filter(|it| it[0] == *operator));
    rng.choice(choices).map(|it| *operator = it[1]).is_some()
}

fn change_comparison(expression: &mut Expression, rng: &mut Rng) -> bool {
    let table = [
        ["<", "<="],
        ["<=", "<"],
        [">", ">="],
        [">=", ">"],
        ["==", "<="],
        ["==", ">="],
        ["==", "!="],
        ["&&", "||"],
    ];
    replace_operator(expression, rng, &table)
}

fn change_operator(expression: &mut Expression, rng: &mut Rng) -> bool {
    let table = [
        ["+", "|"],
        ["+", "-"],
        ["-", "+"],
        ["*", "+"],
        ["/", "%"],
        ["%", "&"],
        ["^", "|"],
        ["^", "&"],
        ["<<", ">>"],
    ];
    replace_operator(expression, rng, &table)
}

fn drop_operand(expression: &mut Expression, rng: &mut Rng) -> bool {
    let count = expression.operands.len();
    if count >= 2 {
        *expression = expression.operands.remove(count - rng.usize(1..3));
    }
    count >= 2
}

/// Scales a value up, casts it to a narrow type and scales it down again, which keeps only the small values apart.
fn narrow(expression: &mut Expression, rng: &mut Rng) -> bool {
    let is_variable = matches!(expression.operation, Operation::Variable(_));
    let scale = 1 << rng.u8(2..7);
    combine(expression, "*", scale);
    let ty = if rng.u8(..4) == 0 { CHAR } else { UCHAR };
    *expression = Expression {
        operation: Operation::Cast(ty),
        operands: vec![expression.clone()],
    };
    combine(expression, "/", scale);
    is_variable
}

fn confuse_ids(expression: &mut Expression, rng: &mut Rng) -> bool {
    expression.operation = match expression.operation {
        Operation::Query(query, dimension) if rng.bool() => {
            Operation::Query(query, (dimension + 1) % 3)
        }
        Operation::Query(Query::GlobalId, dimension) => Operation::Query(Query::LocalId, dimension),
        Operation::Query(Query::GlobalSize, dimension) => {
            Operation::Query(Query::LocalSize, dimension)
        }
        Operation::Query(Query::LocalSize, dimension) => Operation::Query(Query::Groups, dimension),
        Operation::Variable(variable) => {
            Operation::Variable(Variable::named(match variable.name() {
                "id" => "l",
                "l" | "g" => "id",
                "total" => "size",
                _ => return false,
            }))
        }
        _ => return false,
    };
    true
}

fn nudge_scalar(kernel: &mut Kernel, rng: &mut Rng) -> bool {
    let step = if rng.bool() { 1 } else { -1 };
    rng.choice(&mut kernel.scalars)
        .map(|scalar| *scalar += step)
        .is_some()
}

fn repeat_data(kernel: &mut Kernel, rng: &mut Rng) -> bool {
    let [to, from] = [(); 2].map(|()| rng.usize(..kernel.shape.items()));
    kernel.data[to] = kernel.data[from];
    true
}

fn add_groups(kernel: &mut Kernel, rng: &mut Rng) -> bool {
    let dimension = rng.usize(..3);
    kernel.shape.groups[dimension] += 1;
    kernel.shape.dimensions = kernel.shape.dimensions.max(dimension + 1);
    kernel.shape.items() <= MAX_ITEMS
}

fn enlarge_groups(kernel: &mut Kernel, rng: &mut Rng) -> bool {
    kernel.shape.local[rng.usize(..kernel.shape.dimensions)] += 1;
    kernel.shape.items() <= MAX_ITEMS
}
