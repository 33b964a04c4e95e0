//! Random spheres in a bounding volume hierarchy, for the kernel `trace_rays`.

use clbind::DeviceType;

/// The most spheres in a leaf.
const LEAF_SPHERES: usize = 4;

/// A box in the hierarchy. A leaf has a `count` of spheres from `first` on, and any other node has two children there.
#[derive(Clone, Copy, Default, DeviceType)]
#[repr(C)]
pub struct Node {
    low: [f32; 3],
    first: i32,
    high: [f32; 3],
    count: i32,
}

/// Returns the nodes, of which the first is the root, and each sphere's centre and radius. All centres are in the
/// unit cube.
pub fn random(count: usize) -> (Vec<Node>, Vec<[f32; 4]>) {
    let sphere = |_| [fastrand::f32(), fastrand::f32(), fastrand::f32(), 0.004];
    let mut spheres = Vec::from_iter((0..count).map(sphere));
    let mut nodes = vec![Node::default()];
    let mut pending = vec![(0, 0..count, 0)];
    while let Some((index, range, axis)) = pending.pop() {
        let inside = &mut spheres[range.clone()];
        let bound = |sign: f32| {
            [0, 1, 2].map(|axis| {
                let ends = inside.iter().map(|it| sign * it[axis] + it[3]);
                sign * ends.fold(f32::MIN, f32::max)
            })
        };
        let mut node = Node {
            low: bound(-1.0),
            first: range.start as i32,
            high: bound(1.0),
            count: range.len() as i32,
        };
        if range.len() > LEAF_SPHERES {
            inside.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
            let middle = range.start + range.len() / 2;
            node.first = nodes.len() as i32;
            node.count = 0;
            for half in [range.start..middle, middle..range.end] {
                pending.push((nodes.len(), half, (axis + 1) % 3));
                nodes.push(Node::default());
            }
        }
        nodes[index] = node;
    }
    (nodes, spheres)
}
