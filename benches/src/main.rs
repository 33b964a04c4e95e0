//! The benchmarks behind `docs/internals/performance.md`. Arguments choose among [`SECTIONS`].

mod awkward;
mod builds;
mod checked;
mod child;
mod compile;
mod growth;
mod launches;
mod measure;
mod ordinary;
mod others;
mod primitives;
mod races;
mod reload;
mod rival;
mod scene;
mod streaming;
mod threads;
mod transfers;
mod tuning;

use clbind::Queue;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;
type Section = fn(&Queue) -> Outcome;

const SECTIONS: [(&str, Section); 15] = [
    ("checked", checked::run),
    ("first", checked::first_launches),
    ("races", races::run),
    ("warning", races::first_launches),
    ("tuning", tuning::run),
    ("reload", reload::run),
    ("growth", growth::run),
    ("launches", launches::run),
    ("threads", threads::run),
    ("awkward", awkward::run),
    ("transfers", transfers::run),
    ("streaming", streaming::run),
    ("builds", builds::run),
    ("compile", compile::run),
    ("primitives", primitives::run),
];

fn main() -> Outcome {
    std::sync::LazyLock::force(&child::ENVIRONMENT);
    let (queue, wanted) = (Queue::new()?, Vec::from_iter(std::env::args().skip(1)));
    match wanted.first().map(String::as_str) {
        Some(builds::CHILD) => return builds::child(&queue),
        Some(checked::CHILD) => return checked::child(&queue, &wanted[1..]),
        _ => {}
    }
    let names = SECTIONS.map(|(name, _)| name);
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        return Err(format!("there is no benchmark `{unknown}`: choose from {names:?}").into());
    }
    println!("{} ({})", queue.device(), queue.device().platform());
    for (name, section) in SECTIONS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            section(&queue)?;
        }
    }
    Ok(())
}
