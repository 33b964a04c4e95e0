//! Expressions whose value is a number. Each has exactly the type that was asked for, and can be any
//! operator's operand.

use super::{Generator, Number, Variable};

impl Generator {
    /// Starts a full expression, in which each counter may be changed once more.
    pub(super) fn start_full_expression(&mut self) {
        self.unused_counters = vec!["n0", "n1"];
    }

    pub(super) fn number(&mut self, ty: Number, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return self.leaf(ty);
        };
        let text = match self.rng.u8(..16) {
            0..5 if ty.is_float() => self.float_operation(ty, depth),
            0..4 => self.integer_operation(ty, depth),
            4 => self.division(ty, depth),
            5 if !ty.is_float() => self.guarded_division(ty, depth),
            6 => {
                let from = Number::random(&mut self.rng);
                let value = self.number(from, depth);
                return self.converted(&value, from, ty);
            }
            7 => self.choice(ty, depth),
            8 | 9 => {
                let (place, from) = self.element(depth);
                return self.converted(&place, from, ty);
            }
            10 | 11 => return self.call(ty, depth),
            12 => self.literal(ty, depth),
            13 => {
                let value = self.pointer_number(depth);
                return self.converted(&value, Number::INT, ty);
            }
            14 => format!("({}, {})", self.side_effect(), self.number(ty, depth)),
            _ => return self.leaf(ty),
        };
        // C promotes a narrow scalar, so it is cast back.
        if ty.lanes == 1 && ty.scalar_bytes() < 4 {
            format!("(({ty})({text}))")
        } else {
            format!("({text})")
        }
    }

    fn leaf(&mut self, ty: Number) -> String {
        match self.rng.u8(..10) {
            0 => format!("(({ty})({}))", self.rng.u8(..4)),
            1 | 2 => {
                let effect = self.side_effect();
                self.converted(&effect, Number::UINT, ty)
            }
            _ => {
                let variable = self.variable_like(ty);
                self.converted(&variable.path, variable.ty, ty)
            }
        }
    }

    /// A variable, which has the type `ty` more often than by chance.
    fn variable_like(&mut self, ty: Number) -> Variable {
        let mut candidates = self.variables.clone();
        if !self.one_in(3) && candidates.iter().any(|variable| variable.ty == ty) {
            candidates.retain(|variable| variable.ty == ty);
        }
        self.pick(&candidates)
    }

    /// A `uint` that has a side effect, or that shows one. A call is never unsequenced with a read, so
    /// these are valid in any number, and their values tell the order of evaluation.
    fn side_effect(&mut self) -> String {
        match self.rng.u8(..4) {
            0 => "(state >> 20)".into(),
            1 => match self.unused_counters.pop() {
                Some(counter) => format!("({counter}{})", self.pick(&["++", " += 2"])),
                None => "1u".into(),
            },
            _ => "next(&state)".into(),
        }
    }

    /// Converts between any two types, with a defined result for every value.
    pub(super) fn converted(&mut self, value: &str, from: Number, to: Number) -> String {
        if from == to {
            return value.to_owned();
        }
        if from.lanes != to.lanes && from.lanes > 1 {
            let lane = format!("{value}.s{}", self.rng.usize(..from.lanes));
            return self.converted(&lane, from.with_lanes(1), to);
        }
        let value = match from.is_float() && !to.is_float() {
            true => format!("fmin(fabs({value}), 100.0f)"),
            false => value.to_owned(),
        };
        match (from.lanes, to.lanes) {
            (1, 1) => format!("(({to}){value})"),
            (1, _) => format!("(({to})(({}){value}))", to.scalar),
            _ => format!("convert_{to}({value})"),
        }
    }

    /// An operand that is small enough for a sum or a product of two to have no overflow.
    pub(super) fn small_number(&mut self, ty: Number, depth: u32) -> String {
        let value = self.number(ty, depth);
        if ty.wraps() || self.is_reckless() {
            value
        } else {
            format!("({value} & ({ty})({}))", ty.small_mask())
        }
    }

    fn integer_operation(&mut self, ty: Number, depth: u32) -> String {
        match self.rng.u8(..8) {
            0..3 => {
                let left = self.small_number(ty, depth);
                let operator = self.pick(&["+", "-", "*"]);
                format!("{left} {operator} {}", self.small_number(ty, depth))
            }
            3 | 4 => {
                let left = self.number(ty, depth);
                let operator =
                    self.pick(&["&", "|", "^", ">>", if ty.wraps() { "<<" } else { "^" }]);
                format!("{left} {operator} {}", self.number(ty, depth))
            }
            5 => format!(
                "{}{}",
                self.pick(&["-", "~", "+"]),
                self.small_number(ty, depth)
            ),
            6 => {
                let function = self.pick(&["min", "max", "hadd", "add_sat", "rotate"]);
                let first = self.number(ty, depth);
                format!("{function}({first}, {})", self.number(ty, depth))
            }
            _ => format!("convert_{ty}({})", self.comparison(ty, depth)),
        }
    }

    fn float_operation(&mut self, ty: Number, depth: u32) -> String {
        let left = self.number(ty, depth);
        let right = self.number(ty, depth);
        match self.rng.u8(..6) {
            0 => format!(
                "{left} * {right} {} {}",
                self.pick(&["+", "-"]),
                self.number(ty, depth)
            ),
            1 => format!("-{left} * {right}"),
            _ => format!("{left} {} {right}", self.pick(&["+", "-", "*", "*"])),
        }
    }

    /// A divisor that is positive, unless the kernel is hostile.
    pub(super) fn divisor(&mut self, ty: Number, depth: u32) -> String {
        let value = self.number(ty, depth);
        if self.is_reckless() {
            value
        } else {
            format!("(({value} & ({ty})(63)) | ({ty})(1))")
        }
    }

    fn division(&mut self, ty: Number, depth: u32) -> String {
        let dividend = self.number(ty, depth);
        format!(
            "{dividend} {} {}",
            self.pick(&["/", "%"]),
            self.divisor(ty, depth)
        )
    }

    /// A division by any value, whose result is dropped where that value is not positive.
    fn guarded_division(&mut self, ty: Number, depth: u32) -> String {
        let variable = self.variable_like(ty);
        let divisor = self.converted(&variable.path, variable.ty, ty);
        let operator = self.pick(&["/", "%"]);
        let quotient = format!("({ty})(({ty})(100) {operator} DIVISOR({ty}, {divisor}))");
        let is_positive = format!("{divisor} > ({ty})(0)");
        match self.rng.u8(..4) {
            0 if ty.lanes > 1 => format!("select(({ty})(7), {quotient}, {is_positive})"),
            1 => format!("convert_{ty}({is_positive} && {quotient} > ({ty})(9))"),
            2 => format!("!({is_positive}) ? {} : {quotient}", self.number(ty, depth)),
            _ => format!(
                "{is_positive} ? {quotient} ^ {} : ({ty})(7)",
                self.number(ty, depth)
            ),
        }
    }

    /// A comparison of two values of the type `ty`.
    pub(super) fn comparison(&mut self, ty: Number, depth: u32) -> String {
        let left = self.number(ty, depth);
        let operator = self.pick(&["<", "<=", ">", "==", "!="]);
        let comparison = format!("({left} {operator} {})", self.number(ty, depth));
        if depth > 0 && self.one_in(3) {
            let logical = self.pick(&["&&", "||"]);
            format!(
                "({comparison} {logical} {})",
                self.comparison(ty, depth - 1)
            )
        } else {
            comparison
        }
    }

    fn choice(&mut self, ty: Number, depth: u32) -> String {
        let tested = if self.rng.bool() { ty } else { Number::INT };
        let test = self.comparison(tested, depth);
        let then = self.number(ty, depth);
        format!("{test} ? {then} : {}", self.number(ty, depth))
    }

    fn call(&mut self, ty: Number, depth: u32) -> String {
        let helpers = self.helpers.clone();
        let (name, own) = match helpers.iter().find(|helper| helper.1 == ty) {
            Some(helper) => helper.clone(),
            None => self.pick(&helpers),
        };
        let call = format!("{name}({})", self.number(own, depth));
        self.converted(&call, own, ty)
    }

    /// A compound or vector literal, which is read or assigned to.
    fn literal(&mut self, ty: Number, depth: u32) -> String {
        let lane = ty.with_lanes(1);
        let lanes =
            Vec::from_iter((0..ty.lanes).map(|_| self.number(lane, depth.min(1)))).join(", ");
        let operator = if ty.is_float() { "+=" } else { "^=" };
        match self.rng.u8(..4) {
            0 => format!("({ty})({lanes})"),
            1 => format!("({ty}){{ {lanes} }}"),
            2 => format!("({ty}){{ {lanes} }} = {}", self.number(ty, depth)),
            _ => format!("({ty}){{ {lanes} }} {operator} {}", self.number(ty, depth)),
        }
    }
}
