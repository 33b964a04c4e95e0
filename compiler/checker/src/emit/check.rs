//! The test of a `Check` statement, as a call that returns whether it has passed.

use super::Emitter;
use crate::ir::{Check, Condition, ExpressionId, ExpressionKind, Numeric, Type};
use clbind_model::checks::Rank;

impl Emitter<'_> {
    pub(super) fn test(&mut self, check: &Check) -> String {
        let site = check
            .site
            .map_or("0".to_owned(), |site| self.expression(site));
        match check.condition {
            Condition::Inside {
                pointer,
                bytes,
                align,
                needs_alignment,
                ..
            } => {
                let parts = self.parts(pointer);
                let align = if needs_alignment { align } else { 1 };
                format!(
                    "{}(state, {}, {}, {}, {bytes}, {}, {}, {site})",
                    self.helpers.check_bounds(),
                    parts.index(),
                    parts.length,
                    parts.ty.unit.size(),
                    parts.is_aligned(align),
                    parts.origin
                )
            }
            Condition::Holds(test) => self.expression(test),
            Condition::Unraced(ref access) => self.race_test(check.id, access, &site),
            Condition::Expected {
                test,
                offset,
                length,
                ref operation,
            } => {
                let test = self.operand(test);
                let rest = format!("{test} != 0, {site}, 0, {}", self.list(&[offset, length]));
                match operation.rank() {
                    Rank::Safety => format!("{}(state, {rest})", self.helpers.expect()),
                    rank => format!(
                        "{}(state, {}, {rest})",
                        self.instrument("report"),
                        rank as u8
                    ),
                }
            }
            Condition::HasLane { lane, count } => {
                let lane = self.converted(lane, Numeric::ULONG);
                let expect = self.helpers.expect();
                format!("{expect}(state, {lane} < {count}, {site}, 0, {lane}, {count})")
            }
            Condition::HasWorkItem { id, count } => {
                let [id, count] = [id, count].map(|it| self.operand(it));
                let expect = self.helpers.expect();
                format!("{expect}(state, {id} < {count}, {site}, 0, {id}, {count})")
            }
            Condition::InStep { lapse, .. } => {
                let lapse = self.operand(lapse);
                let expect = self.helpers.expect();
                format!("{expect}(state, {lapse} == 0, {site}, 0, {lapse}, 0)")
            }
            Condition::HasQuotient { division, chosen } => {
                let mut operands = Vec::new();
                if let ExpressionKind::Binary { left, right, .. } =
                    self.module.expressions[division].kind
                {
                    operands = vec![left, right, chosen];
                }
                let helper = self.helpers.check_quotient(self.numeric_type(division));
                format!("{helper}(state, {}, {site})", self.list(&operands))
            }
            Condition::HasPixel {
                image,
                coordinates,
                ref sides,
                ..
            } => self.pixel_test(image, coordinates, sides, &site),
        }
    }

    /// Returns the test that coordinates lie inside an image. If it fails, the fault's record gets `x` and `y` in the
    /// two halves of its offset, and `z` as its length.
    fn pixel_test(
        &mut self,
        image: ExpressionId,
        coordinates: ExpressionId,
        sides: &[ExpressionId],
        site: &str,
    ) -> String {
        let all = self.operand(coordinates);
        let is_vector = self.numeric_type(coordinates).is_vector();
        let coordinate = |axis: usize| match is_vector {
            true => format!("{all}.s{axis}"),
            false => all.clone(),
        };
        let mut tests = Vec::new();
        for (axis, &side) in sides.iter().enumerate() {
            let value = coordinate(axis);
            tests.push(format!("{value} >= 0 && {value} < {}", self.operand(side)));
        }
        let axis_count = match self.module.type_of(image) {
            Type::Image(kind, _) => kind.axes().len(),
            _ => 0,
        };
        let [x, y, z] = [0, 1, 2].map(|axis| match axis < axis_count {
            true => format!("(uint)convert_int_sat_rtn({})", coordinate(axis)),
            false => "0".to_owned(),
        });
        let expect = self.helpers.expect();
        format!(
            "{expect}(state, {}, {site}, 0, {x} | (ulong){y} << 32, {z})",
            tests.join(" && ")
        )
    }
}
