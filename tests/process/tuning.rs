//! A tuner's winners in the cache on disk. Each search is a child process.

use clbind::{Queue, Result, Slice, Source, Tuner, kernel};
use clbind_tests::{assert_has, queue};
use std::path::Path;
use std::process::Command;

#[kernel(src = "kernel void add(global T *x) { x[get_global_id(0)] += 1; }")]
fn add<T: clbind::Scalar>(x: &mut Slice<T>);

#[kernel(src = "kernel void add(global int *x) { x[get_global_id(0)] -= -1; }")]
#[link_name = "add"]
fn edited_add(x: &mut Slice<i32>);

#[kernel(program = Loaded)]
extern "OpenCL" {
    fn add(x: &mut Slice<i32>);
}

/// Launches the kernel that `kernel` names, which may be the statement of a loaded one.
fn launch(queue: &Queue, kernel: &str, x: &mut Slice<i32>, items: usize) -> Result<()> {
    match kernel {
        "ints" => add(queue, items, x),
        "bytes" => add::<u8>(queue, items, &mut *x.cast_mut()?),
        "edited" => edited_add(queue, items, x),
        statement => {
            let text = format!("kernel void add(global int *x) {{ {statement} }}");
            Loaded::load(queue, Source::text(text))?.add(queue, items, x)
        }
    }
}

/// The child, which tunes the number of work-items. Only 4 gives the results of the first candidate without a fault.
#[test]
#[ignore = "the other tests run it"]
fn one_search() -> Result<()> {
    let kernel = std::env::var("CLBIND_TEST_KERNEL").unwrap();
    let queue = queue();
    let mut x = queue.zeros(4)?;
    let mut tried = Vec::new();
    let tuner = Tuner::new("add").key(std::env::var("CLBIND_TEST_KEY").ok());
    let winner = tuner.best(&queue, [99, 4, 3], |&items| {
        tried.push(items);
        launch(&queue, &kernel, &mut x, items)
    })?;
    assert_eq!((winner, x.to_vec()?), (4, vec![0; 4]));
    println!(
        "{}",
        if tried == [4] {
            "only the winner"
        } else {
            "a search"
        }
    );
    Ok(())
}

/// Returns what a child prints.
fn run(cache: &Path, kernel: &str, variables: &[(&str, &str)]) -> String {
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "tuning::one_search", "--ignored", "--nocapture"])
        .env("CLBIND_CACHE", cache)
        .env("CLBIND_TEST_KERNEL", kernel)
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{said}");
    said.into_owned()
}

#[test]
fn a_later_process_runs_only_the_winner_until_something_changes() {
    let cache = std::env::temp_dir().join(format!("clbind-winners-{}", std::process::id()));
    let expect =
        |kernel, variables, outcome| assert_has(&run(&cache, kernel, variables), &[outcome]);
    let loaded = ["x[get_global_id(0)] += 1;", "x[get_global_id(0)]++;"];
    for kernel in ["ints", "edited", "bytes", loaded[0], loaded[1]] {
        expect(kernel, &[], "a search");
        expect(kernel, &[], "only the winner");
    }
    expect("ints", &[], "only the winner");
    expect("ints", &[("CLBIND_TEST_KEY", "another")], "a search");

    for file in std::fs::read_dir(&cache).unwrap() {
        let path = file.unwrap().path();
        let mut bytes = std::fs::read(&path).unwrap();
        let last_of_entry = bytes.len().saturating_sub(10);
        bytes
            .get_mut(last_of_entry)
            .into_iter()
            .for_each(|byte| *byte ^= 1);
        std::fs::write(path, bytes).unwrap();
    }
    expect("ints", &[], "a search");
    expect("ints", &[], "only the winner");
    std::fs::remove_dir_all(cache).unwrap();
}

#[test]
fn a_profile_has_the_table_of_candidates() {
    let said = run(Path::new("off"), "ints", &[("CLBIND_DEBUG", "profile")]);
    assert_has(
        &said,
        &[
            "clbind: tuner `add`:\n  99  kernel `add`: work-item",
            ", the winner\n  3  ",
        ],
    );
    assert!(!run(Path::new("off"), "ints", &[]).contains("clbind:"));
}
