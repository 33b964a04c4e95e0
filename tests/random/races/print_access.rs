//! Prints one access to memory as a statement of OpenCL C.

use super::memory::{
    Action, Base, DOUBLE_WORD, Element, ITEM, PAIR, Part, Place, QUAD, ROW, Space, TILE, X,
};

/// Who a kernel is printed for.
#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    Clbind,
    /// Oclgrind gets the same accesses, but in forms that it judges by clbind's rules.
    Oclgrind,
}

/// Prints an access. `base` is the pointer that the place starts from, and the operands are those of the statement.
pub fn access(
    place: Place,
    action: Action,
    base: &str,
    operands: [String; 2],
    reader: Reader,
) -> String {
    let statement = statement(place, action, base, operands, reader);
    let (Base::Pointer(_, space), Reader::Oclgrind) = (place.base, reader) else {
        return statement;
    };
    // Oclgrind reports one address for each pair of instructions, so each object gets an instruction of its own.
    let first = match space {
        Space::Global => X.name,
        Space::Local => TILE.name,
    };
    format!(
        "if ((size_t){base} >> 48 == (size_t){first} >> 48) {{ {statement} }} else {{ {statement} }}"
    )
}

fn statement(
    place: Place,
    action: Action,
    base: &str,
    operands: [String; 2],
    reader: Reader,
) -> String {
    let [index, second] = operands;
    let space = place.base.space().name();
    let element = place.element();
    let pointer = match place.view == place.base.element() {
        true => base.to_owned(),
        false => format!("(({space} {} *){base})", place.view.name),
    };
    let whole = match (&*pointer, &*index) {
        ("(&cell)", "0") => "cell".to_owned(),
        _ => format!("{pointer}[{index}]"),
    };
    let target = match place.part {
        Part::Whole => whole,
        // To Oclgrind, an access to some lanes would be one to the whole vector.
        Part::Member(member) if reader == Reader::Oclgrind && member.owner != ITEM => {
            let first = format!("(({space} uint *)&{whole} + {})", member.offset / 4);
            if element == PAIR {
                return packed(action, "uint", 2, &format!("0, {first}"));
            }
            format!("{first}[0]")
        }
        Part::Member(member) => format!("{whole}.{}", member.name),
        Part::Inner if place.view == ROW => format!("{whole}[{second}]"),
        Part::Inner => format!("{whole}.tag[{second}]"),
        Part::Packed(lanes) => {
            return packed(
                action,
                element.name,
                lanes,
                &format!("{index}, {pointer} + ({second})"),
            );
        }
    };
    match action {
        Action::Read => read(element, &target),
        Action::Write => format!("{target} = {};", stamp(element)),
        Action::WriteValue => format!("{target} = {second};"),
        Action::Update => format!("{target} += {};", stamp(element)),
        Action::Atomic("inc") => format!("sum += atomic_inc(&{target});"),
        Action::Atomic("cmpxchg") => format!("atomic_cmpxchg(&{target}, sum, stamp);"),
        Action::Atomic(name) => format!("atomic_{name}(&{target}, stamp);"),
        // Oclgrind knows nothing of `volatile`, but takes an exchange that fails for an atomic read.
        Action::VolatileRead if reader == Reader::Oclgrind => {
            format!("sum += atomic_cmpxchg(&{target}, 0x7b5a3917, 0);")
        }
        Action::VolatileRead => format!("sum += *(volatile {space} uint *)&{target};"),
    }
}

/// Returns a value of this type, each byte of which is that of the work-item's stamp.
fn stamp(element: Element) -> String {
    match element {
        ITEM => "(Item){ stamp, (ushort)stamp, { (uchar)stamp, (uchar)stamp }, stamp }".to_owned(),
        DOUBLE_WORD => "stamp * 0x100000001ul".to_owned(),
        PAIR | QUAD => format!("({})(stamp)", element.name),
        _ => "stamp".to_owned(),
    }
}

/// Returns a statement that uses each byte of the target.
fn read(element: Element, target: &str) -> String {
    let bytes = match element {
        ITEM => "v.key + v.low + v.tag[0] + v.tag[1] + v.next".to_owned(),
        DOUBLE_WORD => "v + (v >> 32)".to_owned(),
        PAIR | QUAD => sum_of_lanes(element.size / 4),
        _ => return format!("sum += {target};"),
    };
    format!("{{ {} v = {target}; sum += {bytes}; }}", element.name)
}

fn sum_of_lanes(lanes: usize) -> String {
    Vec::from_iter((0..lanes).map(|lane| format!("v.s{lane}"))).join(" + ")
}

/// Returns an access through `vload` or `vstore`, whose last two arguments are `address`.
fn packed(action: Action, scalar: &str, lanes: usize, address: &str) -> String {
    let load = format!(
        "{{ {scalar}{lanes} v = vload{lanes}({address}); sum += {}; }}",
        sum_of_lanes(lanes)
    );
    let store = format!("vstore{lanes}(({scalar}{lanes})(({scalar})stamp), {address});");
    match action {
        Action::Read => load,
        Action::Write => store,
        _ => format!("{load} {store}"),
    }
}
