//! The dimensions of the grid that a kernel is written for.

use crate::ir::{ExpressionKind, Module, StatementKind};

/// Returns a bit for each dimension in which a kernel asks for an id. It returns `None` if the kernel asks for none, or if it
/// shows that it is meant for any number of dimensions.
pub fn dimensions_of_ids(module: &Module) -> Option<u8> {
    let mut ids = 0;
    let mut sizes = 0;
    // A copy asks for the local id in each dimension.
    let has_copy = module.any_statement(&mut |it| matches!(it.kind, StatementKind::Converge(_)));
    for (_, expression) in module.expressions.iter() {
        let ExpressionKind::Call(call) = &expression.kind else {
            continue;
        };
        let asked = match &*call.name {
            "get_local_id" | "get_local_size" if has_copy => continue,
            "get_global_id" | "get_group_id" | "get_local_id" => &mut ids,
            "get_global_size" | "get_num_groups" | "get_local_size" => &mut sizes,
            "get_work_dim" | "get_global_linear_id" | "get_local_linear_id" => return None,
            name if name.contains("sub_group") => return None,
            _ => continue,
        };
        let dimension = module.integer_value(*call.arguments.first()?)?;
        *asked |= 1 << u8::try_from(dimension).ok().filter(|&it| it < 3)?;
    }
    // A kernel that multiplies three ids by the sizes lays any grid out in one line.
    let flattens = ids == 0b111 && sizes & 0b011 == 0b011;
    (ids != 0 && !flattens).then_some(ids)
}
