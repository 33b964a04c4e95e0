//! What rustc, Cargo and rustdoc make of programs that use clbind.

mod body_check;
mod generated_code;
mod large;
mod layers;
mod projects;
mod struct_shapes;
mod ui;
mod walkthroughs;

fn scratch(folder: &str) -> clbind_tests::Scratch {
    clbind_tests::Scratch::new(env!("CARGO_TARGET_TMPDIR"), folder)
}
