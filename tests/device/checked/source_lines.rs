//! A checked program leads back to the user's lines: in a fault, in its own text, and on a simulator.

use super::assert_fault;
use clbind::{Grid, Result, Slice, kernel};
use clbind_tests::{assert_has, queue, said_by_child};

#[kernel(file = "kernels/source_lines.cl")]
extern "OpenCL" {
    #[grid(1)]
    fn clear_two(x: &mut Slice<i32>, first: i32, second: i32, own: i32);
    fn shift(x: &mut Slice<i32>);
}

#[test]
fn a_fault_in_a_helper_gives_the_line_that_called_it() -> Result<()> {
    let queue = queue();
    let mut x = queue.zeros(4)?;
    let in_helper = "--> tests/kernels/source_lines.cl:2:";
    let launched = clear_two(&queue, &mut x, 4, 0, 0);
    assert_fault(
        &queue,
        launched,
        &[in_helper, "called at tests/kernels/source_lines.cl:6:"],
    );
    let launched = clear_two(&queue, &mut x, 0, 4, 0);
    assert_fault(
        &queue,
        launched,
        &[in_helper, "called at tests/kernels/source_lines.cl:7:"],
    );

    let in_kernel = clear_two(&queue, &mut x, 0, 0, 4).and_then(|()| queue.finish());
    let text = in_kernel.unwrap_err().to_string();
    assert_has(&text, &["--> tests/kernels/source_lines.cl:8:"]);
    assert!(!text.contains("called at"), "{text}");
    Ok(())
}

#[test]
fn the_debug_word_source_prints_each_program_with_its_lines() {
    let said = said_by_child(&[("CLBIND_DEBUG", &"source")], || {
        let queue = queue();
        clear_two(&queue, &mut queue.zeros(4).unwrap(), 0, 1, 2).unwrap();
    });
    if let Some(said) = said {
        let parts = [
            "// clbind: kernel `clear_two`: the lean variant",
            "kernel void checked_clear_two_entry(",
            "#line 2 \"tests/kernels/source_lines.cl\"",
            "#line 8 \"tests/kernels/source_lines.cl\"",
        ];
        assert_has(&said, &parts);
    }
}

#[test]
#[ignore = "it races, and scripts/test-oclgrind reads what Oclgrind says of that"]
fn a_race_for_oclgrind_to_report() -> Result<()> {
    let queue = queue();
    shift(&queue, Grid::new(2).local(2), &mut queue.zeros(3)?)?;
    queue.finish()
}
