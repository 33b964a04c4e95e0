//! Decides whether a sum of multiples of bounded integers can fall into a range.

#[cfg(test)]
mod tests;

use crate::prove::interval::{as_stride, floor, gcd};

/// The most values that one search may try.
const MAX_TRIES: usize = 256;

/// The greatest magnitude of a summand's value. The sum of many such cannot overflow.
const MAX_MAGNITUDE: u128 = 1 << 110;

/// A factor, times any integer from `low` to `high`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Summand {
    pub factor: i128,
    pub low: i128,
    pub high: i128,
}

/// The sums that some summands can make lie from `low` to `high`, and are multiples of `divisor`.
#[derive(Clone, Copy, Default)]
struct Reach {
    low: i128,
    high: i128,
    divisor: u64,
}

/// Whether the sum may be from `least` to `most`. The answer is true if the search takes too long.
pub(super) fn may_be_within(summands: &[Summand], least: i128, most: i128) -> bool {
    let mut sorted = Vec::with_capacity(summands.len());
    for &Summand { factor, low, high } in summands {
        if low > high {
            return false;
        }
        let farthest = low.unsigned_abs().max(high.unsigned_abs());
        if factor.unsigned_abs().saturating_mul(farthest) > MAX_MAGNITUDE {
            return true;
        }
        match factor {
            0 => {}
            1.. => sorted.push(Summand { factor, low, high }),
            _ => sorted.push(Summand {
                factor: -factor,
                low: -high,
                high: -low,
            }),
        }
    }
    // The greatest factor comes first, since it leaves the fewest values to try.
    sorted.sort_unstable_by_key(|it| -it.factor);
    sorted.dedup_by(|next, last| {
        let is_same = next.factor == last.factor;
        if is_same {
            last.low += next.low;
            last.high += next.high;
        }
        is_same
    });
    let mut reaches = vec![Reach::default(); sorted.len() + 1];
    for (position, summand) in sorted.iter().enumerate().rev() {
        let rest = reaches[position + 1];
        reaches[position] = Reach {
            low: rest.low + summand.factor * summand.low,
            high: rest.high + summand.factor * summand.high,
            divisor: gcd(rest.divisor, as_stride(summand.factor)),
        };
    }
    search(&sorted, &reaches, least, most, &mut { MAX_TRIES })
}

/// `reaches` has an element for each tail of `summands`, the empty one included.
fn search(
    summands: &[Summand],
    reaches: &[Reach],
    least: i128,
    most: i128,
    tries: &mut usize,
) -> bool {
    let least = least.max(reaches[0].low);
    let most = most.min(reaches[0].high);
    let divisor = i128::from(reaches[0].divisor.max(1));
    if floor(most, divisor) * divisor < least {
        return false;
    }
    let Some((first, others)) = summands.split_first() else {
        return true;
    };
    let low = first.low.max(-floor(reaches[1].high - least, first.factor));
    let high = first.high.min(floor(most - reaches[1].low, first.factor));
    (low..=high).any(|value| {
        let part = first.factor * value;
        *tries = tries.saturating_sub(1);
        *tries == 0 || search(others, &reaches[1..], least - part, most - part, tries)
    })
}
