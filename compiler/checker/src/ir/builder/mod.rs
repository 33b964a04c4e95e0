//! Adding expressions and statements to a module.

mod effects;

use super::{
    Arm, Block, Bound, Check, CheckId, Condition, Expression, ExpressionId, ExpressionKind,
    FunctionId, LabelId, Loop, Module, Numeric, Object, ObjectId, ObjectKind, Offset, PureCall,
    Statement, StatementKind, Storage, Type, Unary, Variable, VariableId, walk_blocks_mut,
};
use clbind_model::checks::FAR_OFFSET;
use clbind_model::{Number, Space, Span};
use clbind_syntax::Binary;
use std::mem::{replace, take};

pub struct Builder<'m> {
    pub module: &'m mut Module,
    /// The block to which statements are added.
    pub block: Block,
    /// The place in the source that new expressions and statements get.
    pub span: Span,
}

impl Module {
    /// A builder whose block is empty.
    pub fn builder(&mut self) -> Builder<'_> {
        Builder {
            module: self,
            block: Block::new(),
            span: Span::default(),
        }
    }

    /// Replaces a function's body with what `rebuild` adds, given the old body.
    pub fn rebuild_body(&mut self, id: FunctionId, rebuild: impl FnOnce(&mut Builder<'_>, Block)) {
        let body = take(&mut self.functions[id].body);
        let mut builder = self.builder();
        rebuild(&mut builder, body);
        self.functions[id].body = builder.block;
    }

    /// Builds each block of a function anew. `rewrite` gets each old statement, after those inside
    /// it, and adds what takes its place.
    pub fn rewrite(
        &mut self,
        id: FunctionId,
        rewrite: &mut dyn FnMut(&mut Builder<'_>, Statement),
    ) {
        let mut body = take(&mut self.functions[id].body);
        let mut builder = self.builder();
        walk_blocks_mut(&mut body, &mut |block| {
            for statement in take(block) {
                builder.span = statement.span;
                rewrite(&mut builder, statement);
            }
            *block = take(&mut builder.block);
        });
        self.functions[id].body = body;
    }
}

impl Builder<'_> {
    /// Makes a statement without adding it to the block.
    pub fn statement(&mut self, kind: StatementKind) -> Statement {
        Statement {
            id: self.module.statements.new_id(),
            kind,
            span: self.span,
        }
    }

    /// Returns the statements that `build` adds, and leaves them out of the builder's own block.
    pub fn nested(&mut self, build: impl FnOnce(&mut Self)) -> Block {
        let outer = take(&mut self.block);
        build(self);
        replace(&mut self.block, outer)
    }

    pub fn push(&mut self, kind: StatementKind) {
        let statement = self.statement(kind);
        self.block.push(statement);
    }

    pub fn assign(&mut self, target: ExpressionId, value: ExpressionId) {
        self.push(StatementKind::Assign { target, value });
    }

    pub fn check(&mut self, condition: Condition) -> CheckId {
        let id = self.module.checks.new_id();
        self.push(StatementKind::Check(Check {
            id,
            condition,
            site: None,
        }));
        id
    }

    /// Adds an `if` with one test and no `else`, whose statements `build` adds.
    pub fn when(&mut self, test: ExpressionId, build: impl FnOnce(&mut Self)) {
        let body = self.nested(build);
        self.branch(test, body, Block::new());
    }

    /// Assigns a constant to a variable of a numeric type.
    pub fn assign_number(&mut self, target: ExpressionId, value: i128) {
        let value = self.number(value, self.numeric_type(target));
        self.assign(target, value);
    }

    pub fn select(
        &mut self,
        test: ExpressionId,
        then: ExpressionId,
        otherwise: ExpressionId,
    ) -> ExpressionId {
        let kind = ExpressionKind::Select {
            test,
            then,
            otherwise,
        };
        self.expression(kind, self.type_of(then))
    }

    /// Adds an `if` with one test.
    pub fn branch(&mut self, test: ExpressionId, body: Block, otherwise: Block) {
        let span = self.span;
        let arms = vec![Arm { test, body, span }];
        self.push(StatementKind::If { arms, otherwise });
    }

    /// Adds a statement that exits `label` if `test` is not zero.
    pub fn exit_if(&mut self, test: ExpressionId, label: LabelId) {
        let exit = self.statement(StatementKind::Exit(label));
        self.branch(test, vec![exit], Block::new());
    }

    pub fn labelled_block(&mut self, label: LabelId, body: Block) {
        self.push(StatementKind::Block {
            label,
            body,
            contraction: None,
        });
    }

    /// Adds a loop that has no pragma.
    pub fn labelled_loop(&mut self, label: LabelId, body: Block, bound: Bound) {
        self.push(StatementKind::Loop(Loop {
            label,
            body,
            bound,
            pragma: None,
            is_sequential: false,
            is_cold: false,
        }));
    }

    /// Makes a private variable with no name, which the caller must declare.
    pub fn temporary(&mut self, ty: Type) -> VariableId {
        let variable = Variable {
            name: None,
            span: self.span,
            ty,
            storage: Storage::Private,
            is_volatile: false,
            align: self.module.align_of(ty),
            object: None,
            lacks_initializer: false,
        };
        self.module.variables.add(variable)
    }

    /// Declares a temporary that starts with the present value of an expression, and returns a read of it.
    pub fn copy(&mut self, value: ExpressionId) -> ExpressionId {
        let variable = self.temporary(self.type_of(value));
        self.push(StatementKind::Declare { variable, value });
        self.variable(variable)
    }

    /// Returns an expression that may be used more than once. It is the given one if that takes no
    /// computation, and otherwise a copy.
    pub fn reusable(&mut self, value: ExpressionId) -> ExpressionId {
        match self.module.expressions[value].kind {
            ExpressionKind::Integer(_)
            | ExpressionKind::Zero
            | ExpressionKind::Sampler(_)
            | ExpressionKind::Variable(_) => value,
            _ => self.copy(value),
        }
    }

    pub fn type_of(&self, id: ExpressionId) -> Type {
        self.module.type_of(id)
    }

    /// The type of an expression that is a number. For any other expression it returns `int`, and the IR's validator
    /// later rejects the mismatch.
    pub fn numeric_type(&self, id: ExpressionId) -> Numeric {
        self.type_of(id).numeric().unwrap_or(Numeric::INT)
    }

    pub fn expression(&mut self, kind: ExpressionKind, ty: impl Into<Type>) -> ExpressionId {
        let expressions = &mut self.module.expressions;
        let mut height = 0;
        kind.for_each_operand(&mut |operand| height = height.max(expressions[operand].height + 1));
        expressions.add(Expression {
            kind,
            ty: ty.into(),
            span: self.span,
            height,
        })
    }

    pub fn variable(&mut self, id: VariableId) -> ExpressionId {
        self.expression(ExpressionKind::Variable(id), self.module.variables[id].ty)
    }

    pub fn zero(&mut self, ty: Type) -> ExpressionId {
        match ty {
            Type::Numeric(numeric) if !numeric.is_float() => self.number(0, numeric),
            _ => self.expression(ExpressionKind::Zero, ty),
        }
    }

    /// A constant of any numeric type, with this value in each lane. An integer type wraps the value.
    pub fn number(&mut self, value: i128, ty: Numeric) -> ExpressionId {
        let integer = if ty.is_float() {
            Numeric::INT
        } else {
            ty.lane()
        };
        let (least, most) = Number::range(integer.scalar);
        let wrapped = value.wrapping_sub(least).rem_euclid(most - least + 1) + least;
        let constant = self.expression(ExpressionKind::Integer(wrapped), integer);
        self.convert(constant, ty)
    }

    /// Converts a scalar to any numeric type. A value that has that type already is returned as it is.
    pub fn convert(&mut self, value: ExpressionId, to: Numeric) -> ExpressionId {
        let from = self.numeric_type(value);
        if from == to {
            return value;
        }
        if to.is_vector() {
            let lane = self.convert(value, to.lane());
            return self.expression(ExpressionKind::Vector([lane].into()), to);
        }
        match self.module.integer_value(value) {
            Some(constant) if !to.is_float() => self.number(constant, to),
            _ => self.expression(ExpressionKind::Convert(value), to),
        }
    }

    pub fn unary(&mut self, operator: Unary, operand: ExpressionId) -> ExpressionId {
        let ty = match operator {
            Unary::Not => self.numeric_type(operand).comparison(),
            Unary::Negate | Unary::Complement => self.numeric_type(operand),
        };
        self.expression(ExpressionKind::Unary(operator, operand), ty)
    }

    pub fn binary(
        &mut self,
        operator: Binary,
        left: ExpressionId,
        right: ExpressionId,
    ) -> ExpressionId {
        let mut ty = self.numeric_type(left);
        if operator.compares() || operator.is_logical() {
            ty = ty.comparison();
        }
        let is_exact = self.module.is_always_exact(operator, right);
        let kind = ExpressionKind::Binary {
            operator,
            left,
            right,
            is_exact,
        };
        self.expression(kind, ty)
    }

    /// Applies an operator to an expression and to a constant of its type.
    pub fn with_constant(
        &mut self,
        operator: Binary,
        left: ExpressionId,
        constant: i128,
    ) -> ExpressionId {
        let right = self.number(constant, self.numeric_type(left));
        self.binary(operator, left, right)
    }

    pub fn swizzle(&mut self, vector: ExpressionId, lanes: &[u8]) -> ExpressionId {
        let ty = self.numeric_type(vector).with_lanes(lanes.len() as u8);
        self.expression(ExpressionKind::Swizzle(vector, lanes.into()), ty)
    }

    /// One lane of a vector. A scalar is its own only lane.
    pub fn lane(&mut self, value: ExpressionId, lane: u8) -> ExpressionId {
        if self.numeric_type(value).is_vector() {
            self.swizzle(value, &[lane])
        } else {
            value
        }
    }

    /// Calls a built-in function whose result depends on its arguments alone.
    pub fn call(&mut self, name: &str, arguments: &[ExpressionId], result: Type) -> ExpressionId {
        let call = PureCall {
            name: name.into(),
            arguments: arguments.into(),
            depends_on_work_item: false,
        };
        self.expression(ExpressionKind::Call(call), result)
    }

    /// Calls a work-item function, such as `get_local_id`. `differs` says whether its result differs between the
    /// work-items of a work-group.
    pub fn work_item_function(
        &mut self,
        name: &str,
        dimension: Option<i128>,
        differs: bool,
        result: Numeric,
    ) -> ExpressionId {
        let dimension = dimension.map(|it| self.number(it, Numeric::UINT));
        let call = PureCall {
            name: name.into(),
            arguments: dimension.into_iter().collect(),
            depends_on_work_item: differs,
        };
        self.expression(ExpressionKind::Call(call), result)
    }

    /// The number of work-items in the work-group, as a `ulong`.
    pub fn work_group_size(&mut self) -> ExpressionId {
        let [x, y, z] = [0, 1, 2].map(|dimension| {
            self.work_item_function("get_local_size", Some(dimension), false, Numeric::ULONG)
        });
        let area = self.binary(Binary::Multiply, x, y);
        self.binary(Binary::Multiply, area, z)
    }

    /// Moves a pointer by `count * stride` units. A unit is what the pointer's index counts: a byte or an element.
    pub fn offset(
        &mut self,
        pointer: ExpressionId,
        count: ExpressionId,
        stride: u64,
        is_backward: bool,
    ) -> ExpressionId {
        let (least, most) = match self.module.integer_value(count) {
            Some(constant) => (constant, constant),
            None => Number::range(self.numeric_type(count).scalar),
        };
        let farthest = most.max(-least).saturating_mul(stride.into());
        if farthest == 0 {
            return pointer;
        }
        let offset = Offset {
            pointer,
            count,
            stride,
            is_backward,
            is_exact: farthest <= FAR_OFFSET.into(),
        };
        self.expression(ExpressionKind::Offset(offset), self.type_of(pointer))
    }

    /// Moves a pointer forward by a constant number of units. A unit is what the pointer's index counts: a byte or an
    /// element.
    pub fn offset_by(&mut self, pointer: ExpressionId, units: u64) -> ExpressionId {
        let one = self.number(1, Numeric::INT);
        self.offset(pointer, one, units, false)
    }

    /// A pointer to the start of a variable, whose index counts bytes.
    pub fn address_of(&mut self, variable: VariableId) -> ExpressionId {
        let object = self.object_of(variable);
        let space = self.module.objects[object].space;
        self.expression(ExpressionKind::AddressOf(object), Type::byte_pointer(space))
    }

    fn object_of(&mut self, id: VariableId) -> ObjectId {
        let module = &mut *self.module;
        let variable = &module.variables[id];
        if let Some(object) = variable.object {
            return object;
        }
        let element = module.innermost_element(variable.ty);
        let object = module.objects.add(Object {
            kind: ObjectKind::Variable(id),
            name: variable.name.clone().unwrap_or_else(|| "temporary".into()),
            space: match variable.storage {
                Storage::Private | Storage::PerWorkItem | Storage::Interleaved => Space::Private,
                Storage::Local => Space::Local,
                Storage::Static { space, .. } => space,
            },
            element_bytes: module.size_of(element),
            element: element.numeric(),
            has_rows: matches!(variable.ty, Type::Array(array) if module.arrays[array].element != element),
        });
        module.variables[id].object = Some(object);
        object
    }
}
