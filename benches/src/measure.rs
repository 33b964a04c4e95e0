//! Timing several ways to do one job, in turns, so that noise falls on all alike.

use crate::Outcome;
use std::time::Instant;

/// A name, and one round of the job.
pub type Way<'a> = (&'a str, &'a mut dyn FnMut() -> Outcome);

/// The median seconds of each way, after one round to warm up.
pub fn medians(rounds: usize, ways: &mut [Way<'_>]) -> Outcome<Vec<f64>> {
    let mut times = vec![Vec::new(); ways.len()];
    for round in 0..=rounds {
        for turn in 0..ways.len() {
            let (way, start) = ((turn + round) % ways.len(), Instant::now());
            ways[way].1()?;
            times[way].extend((round > 0).then(|| start.elapsed().as_secs_f64()));
        }
    }
    Ok(times.into_iter().map(median).collect())
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Times and prints the ways, each of whose rounds does the job `repeats` times.
pub fn compare(title: &str, rounds: usize, repeats: usize, ways: &mut [Way<'_>]) -> Outcome {
    let times = medians(rounds, ways)?;
    let names = ways.iter().map(|way| way.0);
    print(
        title,
        names.zip(times.iter().map(|time| time / repeats as f64)),
    );
    Ok(())
}

/// Prints times in seconds, and each as a multiple of the first.
pub fn print<'a>(title: &str, times: impl IntoIterator<Item = (&'a str, f64)>) {
    println!("\n{title}");
    let mut first = None;
    for (name, seconds) in times {
        let ratio = seconds / *first.get_or_insert(seconds);
        let (value, unit) = match seconds {
            ..1e-4 => (seconds * 1e6, "µs"),
            ..1.0 => (seconds * 1e3, "ms"),
            _ => (seconds, "s"),
        };
        println!("  {name:<34} {value:>8.3} {unit:<2} {ratio:>8.2}x");
    }
}
