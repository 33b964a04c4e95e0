//! Compares the results of two runs.

use crate::journal::{Lane, Lanes, Results, Snapshot, Values};
use rustc_hash::FxHashMap;

/// About how many floats of a part of the elements are looked at, to find their median magnitude.
const SAMPLES: usize = 1024;

/// Describes the first difference between a run's results and the reference, if there is one.
pub(super) fn difference(
    reference: &Results,
    found: &Results,
    tolerance: Option<f64>,
) -> Option<String> {
    let comparison = Comparison { tolerance };
    let on_device = comparison.by_place(&reference.device, &found.device);
    on_device
        .or_else(|| comparison.on_host(&reference.host, &found.host))
        .or_else(|| comparison.of_returned(reference, found))
}

/// Whether some memory held a number before a run that could pass for its result. Each byte of an integer counts as one.
pub(super) fn holds_a_result_already(memory: &Snapshot, tolerance: Option<f64>) -> bool {
    let Values { bytes, elements } = &memory.after;
    elements.parts.iter().any(|part| {
        let mut pairs = pairs_of_parts(bytes, &memory.before, elements.size, part);
        let Some(format) = Format::of(part.kind) else {
            return pairs.any(|(a, b)| a.iter().zip(b).any(|(a, b)| a == b));
        };
        let tolerance = tolerance.unwrap_or(format.default_tolerance);
        let median = format.median_magnitude(bytes, elements.size, part);
        let mut lanes = pairs.flat_map(|(a, b)| format.values(a).zip(format.values(b)));
        lanes.any(|(a, b)| are_close(a, b, tolerance, median))
    })
}

/// Returns the index of the first element in which `found` has a number with all bits set, and `expected` has another. Both are of
/// memory that began with all bits set.
pub(super) fn first_unwritten(expected: &Values, found: &Values) -> Option<usize> {
    let is_mark = |number: &[u8]| number.iter().all(|&it| it == u8::MAX);
    let in_part = |part: &Lanes| {
        let size = Format::of(part.kind).map_or(1, |it| it.size);
        let mut pairs = pairs_of_parts(&expected.bytes, &found.bytes, expected.elements.size, part);
        pairs.position(|(a, b)| {
            let mut numbers = a.chunks_exact(size).zip(b.chunks_exact(size));
            numbers.any(|(a, b)| is_mark(b) && !is_mark(a))
        })
    };
    expected.elements.parts.iter().filter_map(in_part).min()
}

/// Returns one part of each element of `size` bytes, from two contents of the same memory.
fn pairs_of_parts<'a>(
    first: &'a [u8],
    second: &'a [u8],
    size: usize,
    part: &Lanes,
) -> impl Iterator<Item = (&'a [u8], &'a [u8])> + use<'a> {
    let bytes = part.offset..part.offset + part.bytes;
    let pairs = first.chunks_exact(size).zip(second.chunks_exact(size));
    pairs.map(move |(a, b)| (&a[bytes.clone()], &b[bytes.clone()]))
}

#[derive(Clone, Copy)]
struct Comparison {
    tolerance: Option<f64>,
}

impl Comparison {
    /// Compares all memory that either run wrote. The two may have written it through different views, or one not at all.
    fn by_place(self, reference: &[Snapshot], found: &[Snapshot]) -> Option<String> {
        let by_place =
            |all| FxHashMap::from_iter(<[Snapshot]>::iter(all).map(|it| (&it.place, it)));
        let expected_at = by_place(reference);
        let found_at = by_place(found);
        let missed = reference
            .iter()
            .find_map(|it| match found_at.get(&it.place) {
                Some(same) => self.of_values(&it.after, &it.after.bytes, &same.after.bytes),
                None => self.of_values(&it.after, &it.after.bytes, &after_writes(it, found)),
            });
        let mut others = found
            .iter()
            .filter(|it| !expected_at.contains_key(&it.place));
        missed.or_else(|| {
            others.find_map(|it| {
                self.of_values(&it.after, &after_writes(it, reference), &it.after.bytes)
            })
        })
    }

    /// Compares host memory. What the closure allocates may lie elsewhere in each run, so it is paired in order if the sizes allow that.
    fn on_host(self, reference: &[Snapshot], found: &[Snapshot]) -> Option<String> {
        let size = |it: &Snapshot| it.before.len();
        let is_at_other_place =
            |it: &Snapshot| reference.iter().all(|other| other.place != it.place);
        if !reference.iter().map(size).eq(found.iter().map(size))
            || !found.iter().any(is_at_other_place)
        {
            return self.by_place(reference, found);
        }
        let mut pairs = reference.iter().zip(found);
        pairs.find_map(|(a, b)| self.of_values(&a.after, &a.after.bytes, &b.after.bytes))
    }

    /// Compares what the closure got from memory of its own. Runs that take different steps have only their last values in common.
    fn of_returned(self, reference: &Results, found: &Results) -> Option<String> {
        let is_empty =
            |it: &Results| it.device.is_empty() && it.host.is_empty() && it.returned.is_empty();
        if is_empty(found) && !reference.returned.is_empty() {
            return Some("it has none".into());
        }
        let size = |it: &Values| it.bytes.len();
        let has_same_steps = reference
            .returned
            .iter()
            .map(size)
            .eq(found.returned.iter().map(size));
        let pairs = reference
            .returned
            .iter()
            .rev()
            .zip(found.returned.iter().rev());
        let mut pairs = pairs
            .take(if has_same_steps { usize::MAX } else { 1 })
            .filter(|(a, b)| size(a) == size(b));
        pairs.find_map(|(a, b)| self.of_values(a, &a.bytes, &b.bytes))
    }

    /// Compares two contents of memory whose elements are like those of `like`.
    fn of_values(self, like: &Values, expected: &[u8], found: &[u8]) -> Option<String> {
        if expected == found {
            return None;
        }
        let name = &like.elements.name;
        let size = like.elements.size;
        like.elements.parts.iter().find_map(|part| {
            let pairs = pairs_of_parts(expected, found, size, part);
            let mut unequal = pairs.enumerate().filter(|(_, (a, b))| a != b);
            let Some(format) = Format::of(part.kind) else {
                return unequal.next().map(|(index, _)| format!("element {index} of {name} has another value"));
            };
            let tolerance = self.tolerance.unwrap_or(format.default_tolerance);
            let median = format.median_magnitude(expected, size, part);
            unequal.find_map(|(index, (a, b))| {
                let mut lanes = format.values(a).zip(format.values(b));
                let (a, b) = lanes.find(|&(a, b)| !are_close(a, b, tolerance, median))?;
                Some(format!(
                    "element {index} of {name} has {b:.7e} for {a:.7e}, which is past the tolerance of {tolerance:e}"
                ))
            })
        })
    }
}

/// Returns what the memory of `snapshot` holds after the run that made these writes.
fn after_writes(snapshot: &Snapshot, writes: &[Snapshot]) -> Vec<u8> {
    let mut bytes = snapshot.before.clone();
    for write in writes {
        if let Some((ours, theirs)) = snapshot.place.overlap(&write.place) {
            bytes[ours].copy_from_slice(&write.after.bytes[theirs]);
        }
    }
    bytes
}

fn are_close(a: f64, b: f64, tolerance: f64, median: f64) -> bool {
    if !a.is_finite() || !b.is_finite() {
        return a == b || a.is_nan() && b.is_nan();
    }
    a == b || (a - b).abs() <= tolerance * a.abs().max(b.abs()).max(median)
}

/// One of the types of float.
struct Format {
    size: usize,
    default_tolerance: f64,
    read: fn(&[u8]) -> f64,
}

impl Format {
    fn of(kind: Lane) -> Option<Self> {
        let (size, default_tolerance, read): (_, _, fn(&[u8]) -> f64) = match kind {
            Lane::Exact => return None,
            Lane::Half => (2, 1e-2, |it| {
                value_of_half(bytemuck::pod_read_unaligned(it))
            }),
            Lane::Float => (4, 1e-4, |it| bytemuck::pod_read_unaligned::<f32>(it).into()),
            Lane::Double => (8, 1e-9, bytemuck::pod_read_unaligned),
        };
        Some(Self {
            size,
            default_tolerance,
            read,
        })
    }

    fn values(&self, bytes: &[u8]) -> impl Iterator<Item = f64> {
        bytes.chunks_exact(self.size).map(self.read)
    }

    /// Estimates the median magnitude of the finite floats other than zero in one part of elements of `size` bytes. A sum whose terms
    /// cancel has an error of the size of its terms, which its neighbours show better than it does.
    fn median_magnitude(&self, bytes: &[u8], size: usize, part: &Lanes) -> f64 {
        let elements = bytes.chunks_exact(size);
        // An odd step does not stay in one column of a matrix whose width is a power of two.
        let step = (elements.len() / SAMPLES) | 1;
        let values = elements
            .step_by(step)
            .flat_map(|it| self.values(&it[part.offset..][..part.bytes]));
        let mut magnitudes = Vec::from_iter(values.map(f64::abs).filter(|it| it.is_normal()));
        magnitudes.sort_unstable_by(f64::total_cmp);
        // A sentinel such as `FLT_MAX` must not set the scale, however much of the memory it fills.
        magnitudes.dedup();
        magnitudes
            .get(magnitudes.len().saturating_sub(1) / 2)
            .copied()
            .unwrap_or(0.0)
    }
}

/// Returns the value of a `half`, which kernels can write without the feature of that name.
fn value_of_half(bits: u16) -> f64 {
    let fraction = f64::from(bits & 0x3ff) / 1024.0;
    let magnitude = match bits >> 10 & 0x1f {
        0 => fraction * 2f64.powi(-14),
        0x1f if fraction == 0.0 => f64::INFINITY,
        0x1f => f64::NAN,
        exponent => (1.0 + fraction) * 2f64.powi(i32::from(exponent) - 15),
    };
    if bits >> 15 == 1 {
        -magnitude
    } else {
        magnitude
    }
}
