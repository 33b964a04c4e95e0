//! Profiles, which see all of a device's queues, and so need a process of their own.

use crate::{count, with_shim};
use clbind::{Queue, Result, Slice, kernel};
use clbind_shim::state;
use clbind_tests::{assert_has, queue, said_by_child};

#[kernel(src = "kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }")]
#[grid(x.len())]
fn twice(x: &mut Slice<i32>);

/// A prime length, so that each launch is split.
fn work(first: &Queue, second: &Queue, launches: usize) -> Result<i32> {
    let mut x = first.upload(&[1; 1009])?;
    for queue in [first, second].into_iter().cycle().take(launches) {
        twice(queue, &mut x)?;
    }
    x.get(1008)
}

/// A profile counts each queue's work with few markers, and waits only at its end.
#[test]
fn serialises_queues_after_markers() {
    with_shim(|| {
        let (first, second) = (queue(), queue());
        let waits = || count("clFinish") + count("clWaitForEvents");
        let profiled = first
            .device()
            .profile(|| Ok((work(&first, &second, 20)?, waits())));
        let (outcome, profile) = profiled.unwrap();
        assert_eq!(outcome, (1 << 20, 0));
        // With one for each command, NVIDIA's driver would run the queues in series.
        assert!(count("clEnqueueMarkerWithWaitList") <= 2);
        let mut rows = Vec::from_iter(
            profile
                .entries()
                .iter()
                .map(|it| (&*it.name, it.count, it.bytes)),
        );
        rows.sort_unstable();
        assert_eq!(
            rows,
            [
                ("read", 1, Some(4)),
                ("twice", 20, None),
                ("write", 1, Some(4036))
            ]
        );
        assert!(
            profile
                .entries()
                .is_sorted_by(|a, b| a.time >= b.time && !a.time.is_zero())
        );

        let trace: serde_json::Value = serde_json::from_str(&profile.to_chrome_trace()).unwrap();
        let events = trace["traceEvents"].as_array().unwrap().iter();
        let spans = Vec::from_iter(events.filter(|event| event["ph"] == "X"));
        let number = |span: &serde_json::Value, key| span[key].as_f64().unwrap();
        assert!(
            spans
                .windows(2)
                .all(|it| number(it[0], "ts") <= number(it[1], "ts"))
        );
        assert!(spans.iter().any(|span| span["tid"] != spans[0]["tid"]));
        let total: f64 = profile
            .entries()
            .iter()
            .map(|it| it.time.as_secs_f64())
            .sum();
        assert!(
            (spans.iter().map(|span| number(span, "dur")).sum::<f64>() - total * 1e6).abs() < 0.01
        );
    });
}

#[test]
fn profiles_nest_and_end_with_a_failure_too() {
    with_shim(|| {
        let queue = queue();
        let (device, mut x) = (queue.device(), queue.zeros(256).unwrap());
        let mut launch = |times| (0..times).try_for_each(|_| twice(&queue, &mut x));
        let outer = device.profile(|| launch(1).and_then(|()| device.profile(|| launch(1000))));
        let (((), inner), outer) = outer.unwrap();
        assert_eq!([inner, outer].map(|it| it.entries()[0].count), [1000, 1001]);

        assert!(device.profile(|| queue.zeros::<u8>(usize::MAX)).is_err());
        let events = state().events;
        launch(1).unwrap();
        assert_eq!(state().events, events);
        assert!(
            !state()
                .live
                .values()
                .any(|it| it.0.starts_with("clEnqueue"))
        );
    });
}

#[test]
fn the_environment_asks_for_a_table_at_the_last_queues_end() {
    let said = said_by_child(&[("CLBIND_DEBUG", &"profile")], || {
        assert_eq!(work(&queue(), &queue(), 5).unwrap(), 32);
    });
    if let Some(said) = said {
        assert_has(
            &said,
            &["clbind: the profile of `", "kernel or transfer", "GB/s"],
        );
        let rows = said.lines().filter(|line| line.starts_with("twice"));
        assert_eq!(
            Vec::from_iter(rows.map(|row| row.split_whitespace().nth(1))),
            [Some("5")]
        );
    }
}
